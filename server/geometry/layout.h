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

// Turns rows into points, at length 1 under cosine. Sparse rows are folded into fewer columns with
// random signs (a count sketch), which keeps their distances: exactly for a short list, and closely
// otherwise.
class PointMaker {
 public:
  PointMaker(const Scorer& scorer, std::span<const WordId> rows, v1::Metric metric);

  // The widest that the points of `count` rows can be.
  static size_t MostColumns(const Scorer& scorer, size_t count);

  // For any of the rows that it was made for.
  Points Make(std::span<const WordId> rows) const;

 private:
  const Scorer& scorer_;
  v1::Metric metric_;
  size_t columns_;
  // For each column of a sketched row, where it goes and with which sign.
  std::vector<uint32_t> slots_;
  std::vector<float> signs_;
};

struct LayoutCost {
  double operations;
  double bytes;
};

// Each row's cluster by k-means, numbered in order of first appearance.
StatusOr<std::vector<uint32_t>> ClusterRows(const PointMaker& maker, std::span<const WordId> rows,
                                            size_t clusters, uint32_t seed, size_t threads,
                                            const IsAbandoned& abandoned);
LayoutCost CostOfClusters(const Scorer& scorer, size_t count, size_t clusters);

struct Position {
  double x;
  double y;
};

// Classical multidimensional scaling (Torgerson 1952).
StatusOr<std::vector<Position>> ProjectByMds(const Points& points);
LayoutCost CostOfMds(const Scorer& scorer, size_t count);

// Exact t-SNE (van der Maaten and Hinton 2008), started from the MDS layout and so not random.
StatusOr<std::vector<Position>> ProjectByTsne(const Points& points, double perplexity,
                                              const IsAbandoned& abandoned);
LayoutCost CostOfTsne(const Scorer& scorer, size_t count);

}  // namespace firth
