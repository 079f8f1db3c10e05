// What the close ranking measures of a passage, word by word.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/search/passages.h"
#include "lib/search/text_query.h"
#include "lib/simd/bag_ops.h"

namespace firth {

// A passage to rank, from a segment or from a caller.
struct PassageView {
  Passage passage;
  std::span<const Token> tokens;      // Of terms.
  std::span<const TermId> query_ids;  // The id of each of the query's terms, among those.
  simd::ByteRow vector;
};

// Each sum goes over the query's terms, at their weights.
struct Signals {
  float bm25 = 0;
  // The fourth power of the share of the query's weight that the passage has: a soft AND.
  float coverage = 0;
  // Each term's best match with any word, less the later that word comes. A match is 1 for the term
  // itself, and otherwise the square of the two vectors' cosine.
  float word_match = 0;
  float title_match = 0;  // The same within the title or, without one, the first ten words.
  float proximity = 0;    // For neighbours in the query that stand close in the passage too.
};

// The passages' terms that have vectors, with their BM25 weights, each passage's at length 1.
struct TermWeights {
  struct Entry {
    uint32_t term;  // Below `distinct`.
    float weight;
  };

  std::span<const Entry> operator[](size_t passage) const {
    return std::span(entries).subspan(starts[passage], starts[passage + 1] - starts[passage]);
  }

  size_t distinct = 0;
  std::vector<Entry> entries;
  std::vector<size_t> starts = {0};
};

struct Measurements {
  std::vector<Signals> signals;  // One for each passage.
  TermWeights terms;
};

Measurements Measure(const Collection& collection, const TextQuery& query,
                     std::span<const PassageView> passages);

}  // namespace firth
