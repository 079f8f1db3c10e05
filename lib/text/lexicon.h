#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace firth {

using WordId = uint32_t;
constexpr size_t kMaxWords = 1'000'000'000;

// Distinct strings, numbered in the order they came, at about 30 bytes of overhead each.
class Lexicon {
 public:
  // The id of `word`, and whether it is new.
  std::pair<WordId, bool> Add(std::string_view word);
  std::optional<WordId> Find(std::string_view word) const;
  void Reserve(size_t words);

  size_t size() const { return offsets_.size() - 1; }
  std::string_view operator[](WordId id) const {
    return {text_.data() + offsets_[id], offsets_[id + 1] - offsets_[id]};
  }

  // All words, end to end, and where each starts, followed by the total length.
  std::span<const char> text() const { return text_; }
  std::span<const uint64_t> offsets() const { return offsets_; }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t id_plus_one = 0;
  };

  // The slot that holds `word`, or the empty one where it belongs.
  size_t Probe(std::string_view word, uint32_t hash) const;

  std::string text_;
  std::vector<uint64_t> offsets_ = {0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // A power of two, at most half full.
};

}  // namespace firth
