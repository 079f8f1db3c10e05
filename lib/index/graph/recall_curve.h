#pragma once

#include <functional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "lib/index/exact/exact_index.h"

namespace firth {

// The recall that an approximate search was measured to reach, for each effort.
class RecallCurve {
 public:
  struct Trial {
    Answer answer;
    size_t rows_met;
  };
  using Search = absl::FunctionRef<Trial(const Query& query, double effort)>;

  RecallCurve() = default;
  // Raises the effort until `search` is as slow as an exact scan, or is `abandoned`.
  RecallCurve(const ExactIndex& exact, size_t k, size_t query_count, Search search,
              const std::function<bool()>& abandoned);

  // The least effort that reached `recall`, or 0 if none did.
  double EffortFor(double recall) const;

 private:
  struct Point {
    double effort;
    double recall;
  };

  std::vector<Point> points_;
};

}  // namespace firth
