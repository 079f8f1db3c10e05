#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "lib/space/space.h"

namespace firth {

// Stored, with the lower id first.
struct WordPair {
  static WordPair Of(WordId a, WordId b) { return a < b ? WordPair{a, b} : WordPair{b, a}; }
  auto operator<=>(const WordPair&) const = default;

  WordId first;
  WordId second;
};

struct MutualNeighbors {
  WordPair words;
  size_t rank;  // From 0: the worse of each one's place among the other's neighbours.
};

// The pairs of the first `words` words, in order, that are among each other's few nearest frequent
// words by cosine. A word's own forms do not push others down its list. The vectors are dense.
std::vector<MutualNeighbors> FindMutualNeighbors(const Space& space, size_t words, size_t threads);

}  // namespace firth
