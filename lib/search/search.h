#pragma once

#include <vector>

#include "lib/search/candidates.h"
#include "lib/search/ranking.h"

namespace firth {

// So many of the first stage's documents are ranked closely.
constexpr size_t kRankedCandidates = 100;

struct SearchHit {
  DocumentRef ref;
  uint32_t passage;
  Score score;
};

// Best first. A longer search begins with a shorter one's results.
std::vector<SearchHit> Search(const Collection& collection, const TextQuery& query,
                              SearchScope scope, size_t count);

}  // namespace firth
