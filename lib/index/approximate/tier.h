#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "lib/index/calibration/approximate_index.h"
#include "lib/space/space.h"

namespace firth {

// The approximate answers of a loaded space: from the index that is stored with it, or else from a
// graph that is built once a caller has asked for a recall. Thread-safe.
class ApproximateTier {
 public:
  // Both must outlive it, and `exact` must search the space's vectors.
  ApproximateTier(const Space& space, const ExactIndex& exact) : space_(space), exact_(exact) {}

  // Checks and opens any stored index now, where the first search with a recall otherwise would.
  Status Open() const;

  // Nothing if the query needs an exact search.
  StatusOr<std::optional<Answer>> Search(const Query& query) const;

  // Whether a graph would have served some query, and there is no index yet.
  bool wanted() const { return asked_ && index_ == nullptr; }
  // Builds that graph, or is CANCELLED.
  Status Build(size_t threads, const std::function<bool()>& abandoned) const;

 private:
  void Install(std::unique_ptr<ApproximateIndex> index) const;

  const Space& space_;
  const ExactIndex& exact_;
  mutable std::once_flag opening_;
  mutable Status opened_;
  mutable std::atomic<bool> asked_ = false;
  // Whoever sets `index_`, which happens once, hands it to `owner_`.
  mutable std::atomic<const ApproximateIndex*> index_ = nullptr;
  mutable std::unique_ptr<ApproximateIndex> owner_;
};

}  // namespace firth
