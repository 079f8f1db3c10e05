#pragma once

#include <functional>
#include <vector>

#include "lib/index/calibration/candidates.h"
#include "lib/index/exact/exact_index.h"

namespace firth {

// The recall that an approximate search was measured to reach, for each effort.
struct RecallCurve {
  struct Point {
    double effort;
    double recall;
  };
  struct Options {
    v1::Metric metric;
    size_t k;
    size_t queries;  // At least 100.
    size_t threads;
    std::function<bool()> abandoned;
  };

  // Raises the effort until the search misses nothing, costs too much or is abandoned.
  static RecallCurve Measure(const ExactIndex& exact, const Candidates& candidates,
                             const Options& options);

  // The least effort that reached `recall`, or 0 if none did.
  double EffortFor(double recall) const;
  double best_recall() const;

  std::vector<Point> points;
};

}  // namespace firth
