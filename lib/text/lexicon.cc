#include "lib/text/lexicon.h"

#include <bit>
#include <stdexcept>

#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

namespace firth {
namespace {

uint32_t HashOf(std::string_view word) {
  return absl::HashOf(absl::string_view(word.data(), word.size()));
}

}  // namespace

size_t Lexicon::Probe(std::string_view word, uint32_t hash) const {
  for (size_t at = hash;; ++at) {
    at &= slots_.size() - 1;
    const Slot slot = slots_[at];
    if (slot.id_plus_one == 0) return at;
    if (slot.hash == hash && (*this)[slot.id_plus_one - 1] == word) return at;
  }
}

std::optional<WordId> Lexicon::Find(std::string_view word) const {
  const Slot slot = slots_[Probe(word, HashOf(word))];
  return slot.id_plus_one == 0 ? std::nullopt : std::optional(slot.id_plus_one - 1);
}

std::pair<WordId, bool> Lexicon::Add(std::string_view word) {
  const uint32_t hash = HashOf(word);
  Slot& slot = slots_[Probe(word, hash)];
  if (slot.id_plus_one != 0) return {slot.id_plus_one - 1, false};
  if (size() == kMaxWords) throw std::length_error("more than a billion distinct words");
  text_ += word;
  offsets_.push_back(text_.size());
  slot = {hash, static_cast<uint32_t>(size())};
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
