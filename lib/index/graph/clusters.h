#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <vector>

#include "lib/base/status.h"
#include "lib/index/exact/exact_index.h"
#include "lib/space/part.h"

namespace firth {

// Dense rows grouped by direction, by FAISS's k-means. Each cluster is a run of slots.
class Clusters {
 public:
  static StatusOr<Clusters> Find(const Scorer& scorer, size_t threads,
                                 const std::function<bool()>& abandoned);
  static StatusOr<Clusters> Open(const Scorer& scorer, const Part& part);
  void Save(Part& part) const;

  // The row in each slot.
  std::span<const WordId> order() const { return order_.span(); }

  // The clusters from the nearest to a query on.
  class Tour {
   public:
    Tour(const Clusters& clusters, const Selection& selection);

    std::optional<uint32_t> Next();

   private:
    std::vector<float> bounds_;  // Lowered to minus infinity as their clusters are taken.
  };

  // A cluster that is far too large, which takes many equal rows, is cut short.
  auto SlotsOf(uint32_t cluster) const {
    const uint32_t most = 16 * CeilDiv(order_.size(), centers_->ntotal);
    return std::views::iota(starts_[cluster],
                            std::min(starts_[cluster + 1], starts_[cluster] + most));
  }

 private:
  explicit Clusters(std::unique_ptr<ExactIndex> centers);

  std::unique_ptr<ExactIndex> centers_;
  Array<WordId> order_;
  Array<uint32_t> starts_;  // Each cluster's first slot.
};

}  // namespace firth
