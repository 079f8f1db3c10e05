#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/cow_vector.h"

namespace firth {

using WordId = uint32_t;
constexpr size_t kMaxWords = 1'000'000'000;

// Distinct strings, numbered in the order they came, at about 30 bytes of overhead each.
class Lexicon {
 public:
  // A place in the hash table. Stored: docs/store.md gives the hash and the order of probing.
  struct Slot {
    uint32_t hash = 0;
    uint32_t id_plus_one = 0;
  };
  struct Arrays {
    Array<char> text;
    Array<uint64_t> offsets;
    Array<Slot> slots;
  };

  Lexicon() = default;
  // Reads in place what ToArrays gave, in this process or another. Add then makes a copy.
  explicit Lexicon(Arrays arrays)
      : text_(std::move(arrays.text)),
        offsets_(std::move(arrays.offsets)),
        slots_(std::move(arrays.slots)) {}
  Arrays ToArrays() const { return {text_.ToArray(), offsets_.ToArray(), slots_.ToArray()}; }

  // The id of `word`, and whether it is new.
  std::pair<WordId, bool> Add(std::string_view word);
  std::optional<WordId> Find(std::string_view word) const;
  void Reserve(size_t words);

  size_t size() const { return offsets_.size() - 1; }
  std::string_view operator[](WordId id) const {
    const std::span<const uint64_t> ends = offsets_.subspan(id, 2);
    const std::span<const char> word = text_.subspan(ends[0], ends[1] - ends[0]);
    return {word.data(), word.size()};
  }

  // All words, end to end, and where each starts, followed by the total length.
  std::span<const char> text() const { return text_; }
  std::span<const uint64_t> offsets() const { return offsets_; }

 private:
  // The place of the slot that holds `word`, or of the empty one where it belongs, and that slot.
  std::pair<size_t, Slot> Probe(std::string_view word, uint32_t hash) const;

  CowVector<char> text_;
  CowVector<uint64_t> offsets_ = {0};
  CowVector<Slot> slots_ = std::vector<Slot>(16);  // A power of two, at most half full.
};

}  // namespace firth
