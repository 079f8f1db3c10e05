#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lib/base/status.h"
#include "lib/index/exact/exact_index.h"

namespace firth {

struct KMeansOptions {
  size_t clusters;
  // Euclidean, or cosine for centres of length 1.
  v1::Metric metric = v1::METRIC_EUCLIDEAN;
  int iterations = 25;
  int restarts = 1;
  int points_per_cluster = 256;  // It trains on a sample of at most this many.
  int seed = 0;
  size_t threads = 1;
  std::function<bool()> abandoned = [] { return false; };
};

// FAISS's k-means, with our index to find each point's centre. Returns an index of the centres, or
// CANCELLED. `points` are rows without padding, at least as many as the clusters.
StatusOr<std::unique_ptr<ExactIndex>> FindCenters(std::span<const float> points, size_t dimension,
                                                  const KMeansOptions& options);

}  // namespace firth
