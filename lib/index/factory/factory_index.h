#pragma once

#include <functional>
#include <string>
#include <utility>

#include "lib/index/calibration/approximate_index.h"

namespace firth {

// Approximate search by any index that FAISS's factory makes, whose best rows are then scored
// exactly. Effort raises the number of those rows, and with it nprobe or efSearch.
class FactoryIndex final : public ApproximateIndex {
 public:
  FactoryIndex(const ExactIndex& exact, std::string description, size_t thread_count)
      : ApproximateIndex(exact, exact.metric(), thread_count),
        description_(std::move(description)) {}

 private:
  CandidatesOr BuildCandidates(const std::function<bool()>& abandoned) const override;
  CandidatesOr OpenCandidates(const Part& part) const override;

  std::string description_;
};

}  // namespace firth
