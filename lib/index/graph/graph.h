#pragma once

#include <functional>
#include <vector>

#include "lib/index/graph/beam.h"
#include "lib/index/graph/clusters.h"
#include "lib/index/graph/row_codes.h"

namespace firth {

// Links each dense row to rows near it by cosine. A walk starts in the nearest clusters, and a long
// one takes in all their rows, and so also finds the lonely rows that no link leads to.
class Graph {
 public:
  // `exact` must outlive the result.
  static StatusOr<Graph> Build(const ExactIndex& exact, size_t threads,
                               const std::function<bool()>& abandoned);

  // Fills `beam` from the nearest `clusters` clusters, a few slots of the next ones, and then by
  // following links, until those of all its slots were followed.
  Beam Walk(const Selection& selection, size_t clusters, Beam beam) const;

  WordId RowIn(uint32_t slot) const { return clusters_.order()[slot]; }

 private:
  Graph(const ExactIndex& exact, Clusters clusters);

  // Gives every slot new links, from a walk for its own vector.
  void Relink(const Scorer& scorer, size_t clusters, const Beam& beam, size_t threads,
              const std::function<bool()>& abandoned);

  Clusters clusters_;
  RowCodes codes_;
  Buffer<uint32_t> links_;  // kLinks for each slot.
};

}  // namespace firth
