// The first stage of a search: the passages worth ranking closely.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/search/segment_scope.h"
#include "lib/search/text_query.h"

namespace firth {

struct FoundPassage {
  DocumentRef ref;
  uint32_t passage = 0;
  // What it adds up to: under SEARCH_MODE_KEYWORDS plain BM25, under SEARCH_MODE_VECTORS a cosine.
  float keywords = 0;
  float meaning = 0;

  float score() const { return keywords + meaning; }
};

// The best passage of each of the `count` best documents, best first.
std::vector<FoundPassage> FindCandidates(const Collection& collection, const TextQuery& query,
                                         const SearchScope& scope, size_t count);

// The first passage of up to `count` documents whose title is the query, without scores.
std::vector<FoundPassage> FindByTitle(const Collection& collection, const TextQuery& query,
                                      const SearchScope& scope, size_t count);

// About how many vectors FindCandidates compares.
size_t ComparedVectors(const Collection& collection, bool exhaustive);

}  // namespace firth
