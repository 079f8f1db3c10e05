#include "lib/text/lexicon.h"

#include <bit>
#include <stdexcept>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace firth {
namespace {

// Stored tables depend on it. XXH3's values are the same on every machine and in every release.
uint32_t HashOf(std::string_view word) { return XXH3_64bits(word.data(), word.size()); }

}  // namespace

std::pair<size_t, Lexicon::Slot> Lexicon::Probe(std::string_view word, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.id_plus_one == 0 || (slot.hash == hash && (*this)[slot.id_plus_one - 1] == word))
      return {at, slot};
  }
}

std::optional<WordId> Lexicon::Find(std::string_view word) const {
  const Slot slot = Probe(word, HashOf(word)).second;
  return slot.id_plus_one == 0 ? std::nullopt : std::optional(slot.id_plus_one - 1);
}

std::pair<WordId, bool> Lexicon::Add(std::string_view word) {
  const uint32_t hash = HashOf(word);
  const auto [at, slot] = Probe(word, hash);
  if (slot.id_plus_one != 0) return {slot.id_plus_one - 1, false};
  if (size() == kMaxWords) throw std::length_error("more than a billion distinct words");
  std::vector<char>& text = text_.Edit();
  text.insert(text.end(), word.begin(), word.end());
  offsets_.push_back(text.size());
  slots_[at] = {hash, static_cast<uint32_t>(size())};
  Reserve(size());
  return {size() - 1, true};
}

void Lexicon::Reserve(size_t words) {
  if (2 * words <= slots_.size()) return;
  std::vector<Slot> larger(std::bit_ceil(2 * words));
  for (const Slot slot : slots_) {
    if (slot.id_plus_one == 0) continue;
    size_t at = slot.hash & (larger.size() - 1);
    while (larger[at].id_plus_one != 0) at = (at + 1) & (larger.size() - 1);
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

}  // namespace firth
