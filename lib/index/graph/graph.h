#pragma once

#include <functional>
#include <memory>

#include "lib/index/calibration/candidates.h"
#include "lib/index/graph/beam.h"
#include "lib/index/graph/clusters.h"
#include "lib/index/graph/row_codes.h"

namespace firth {

// Links each dense row to rows near it by cosine. A walk starts in the nearest clusters, and a long
// one takes in all their rows, and so also finds the lonely rows that no link leads to.
class Graph final : public Candidates {
 public:
  // `exact` must outlive the result.
  static StatusOr<std::unique_ptr<Graph>> Build(const ExactIndex& exact, size_t threads,
                                                const std::function<bool()>& abandoned);
  // Reads in place what Save wrote.
  static StatusOr<std::unique_ptr<Graph>> Open(const ExactIndex& exact, const Part& part);

  size_t Offer(Selection& selection, double effort) const override;
  Efforts efforts() const override;
  void Save(Part& part) override;

 private:
  Graph(Clusters clusters, RowCodes codes, Array<uint32_t> links);

  // Fills `beam` from the nearest `clusters` clusters, a few slots of the next ones, and then by
  // following links, until those of all its slots were followed.
  Beam Walk(const Selection& selection, size_t clusters, Beam beam) const;

  WordId RowIn(uint32_t slot) const { return clusters_.order()[slot]; }

  // Gives every slot new links, from a walk for its own vector.
  void Relink(const Scorer& scorer, size_t clusters, const Beam& beam, size_t threads,
              const std::function<bool()>& abandoned);

  Clusters clusters_;
  RowCodes codes_;
  Array<uint32_t> links_;  // kLinks for each slot.
};

}  // namespace firth
