#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/synonyms/mutual_neighbors.h"

namespace firth {

// Counts how often the words of given pairs stand within three places of each other in a document.
// Writers set alternatives side by side, as in "high or low", and seldom synonyms.
class SideBySideCounts {
 public:
  static constexpr size_t kReach = 3;

  // `pairs` are in order, and must outlive it. Ids from `vocabulary_size` up end a document.
  SideBySideCounts(std::span<const MutualNeighbors> pairs, size_t vocabulary_size);

  // Counts each id from place kReach on with those before it.
  void Add(std::span<const WordId> ids);
  void Add(const SideBySideCounts& other);

  uint32_t operator[](size_t pair) const { return counts_[pair]; }

 private:
  static uint64_t BitOf(WordId word) { return uint64_t{1} << (word % 64); }

  std::span<const MutualNeighbors> pairs_;
  size_t vocabulary_size_;
  // For each word, a Bloom filter of its partners. It spares nearly every search of `pairs_`.
  std::vector<uint64_t> partners_;
  std::vector<uint32_t> counts_;
};

}  // namespace firth
