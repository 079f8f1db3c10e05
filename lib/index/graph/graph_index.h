#pragma once

#include <functional>

#include "lib/index/calibration/approximate_index.h"
#include "lib/index/graph/graph.h"

namespace firth {

// Approximate search under cosine: a walk through a Graph by four-bit codes, whose best rows are
// then scored exactly. With an effort of e, it looks at rows up to e percent farther than its kth.
class GraphIndex final : public ApproximateIndex {
 public:
  // Below this, an exact scan takes under a fifth of a millisecond, and no graph is built.
  static constexpr size_t kLeastRows = 20'000;

  GraphIndex(const ExactIndex& exact, size_t thread_count)
      : ApproximateIndex(exact, v1::METRIC_COSINE, thread_count) {}
  GraphIndex(size_t dimension, size_t thread_count)
      : ApproximateIndex(dimension, v1::METRIC_COSINE, thread_count) {}

 private:
  CandidatesOr BuildCandidates(const std::function<bool()>& abandoned) const override {
    if (scorer().rows() < kLeastRows) return nullptr;
    return Graph::Build(exact(), threads, abandoned);
  }
  CandidatesOr OpenCandidates(const Part& part) const override {
    return Graph::Open(exact(), part);
  }
};

}  // namespace firth
