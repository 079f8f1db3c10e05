#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <faiss/impl/IDSelector.h>

#include "firth/v1/space.pb.h"
#include "lib/text/lexicon.h"

namespace firth {

// A stored row, or else `values`, times a weight.
struct Term {
  std::optional<WordId> row;
  std::vector<float> values;
  double weight = 1;
};

// The most terms that may be multiplied.
constexpr size_t kMaxFactors = 16;

// One search. Under cosine, neither its sum nor any of its factors may be zero.
struct Query {
  bool Selects(WordId row) const { return selector == nullptr || selector->is_member(row); }

  std::vector<Term> terms;
  // 3CosMul, in which only the signs of the weights count, in place of the score against the sum.
  bool multiply = false;
  v1::Metric metric = v1::METRIC_COSINE;
  size_t k = 10;  // At least 1.
  bool farthest = false;
  double recall = 0;  // Between 0 and 1, it allows an approximate answer.
  double effort = 0;  // Above 0, how hard an approximate index tries, whatever recall that gives.

  double min_score = -std::numeric_limits<double>::infinity();
  double max_score = std::numeric_limits<double>::infinity();
  size_t row_limit = std::numeric_limits<size_t>::max();
  std::vector<WordId> excluded;                 // Ascending.
  std::optional<std::vector<WordId>> among;     // Distinct.
  const faiss::IDSelector* selector = nullptr;  // If there is one, only its rows are results.
};

inline std::vector<const Query*> PointersTo(const std::vector<Query>& queries) {
  std::vector<const Query*> pointers;
  pointers.reserve(queries.size());
  for (const Query& query : queries) pointers.push_back(&query);
  return pointers;
}

struct Hit {
  WordId row;
  double score;
};

struct Answer {
  std::vector<Hit> hits;  // Best first; ties by row.
  bool approximate = false;
};

}  // namespace firth
