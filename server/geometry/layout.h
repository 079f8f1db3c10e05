// Words as plain points, for clustering and projection.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lib/base/status.h"
#include "lib/index/scoring/scorer.h"

namespace firth {

using IsAbandoned = std::function<bool()>;

// Rows without padding, between which Euclidean distance is the one that matters.
struct Points {
  size_t size() const { return values.size() / dimension; }
  std::span<const float> operator[](size_t i) const { return {&values[i * dimension], dimension}; }

  size_t dimension;
  std::vector<float> values;
};

// The rows, at length 1 under cosine. Sparse rows are folded into fewer columns with random signs
// (a count sketch), which keeps their distances: exactly for a short list, and closely otherwise.
Points PointsOf(const Scorer& scorer, std::span<const WordId> rows, v1::Metric metric);

// Each point's cluster by k-means, numbered in order of first appearance.
StatusOr<std::vector<uint32_t>> ClusterPoints(const Points& points, size_t clusters, uint32_t seed,
                                              size_t threads, const IsAbandoned& abandoned);

struct Position {
  double x;
  double y;
};

// Classical multidimensional scaling (Torgerson 1952).
StatusOr<std::vector<Position>> ProjectByMds(const Points& points);

// Exact t-SNE (van der Maaten and Hinton 2008), started from the MDS layout and so not random.
StatusOr<std::vector<Position>> ProjectByTsne(const Points& points, double perplexity,
                                              const IsAbandoned& abandoned);

}  // namespace firth
