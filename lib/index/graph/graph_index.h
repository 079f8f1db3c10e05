#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lib/base/status.h"
#include "lib/index/graph/graph.h"
#include "lib/index/graph/recall_curve.h"

namespace firth {

// Approximate search under cosine: a walk through a Graph by four-bit codes, whose best rows are
// then scored exactly.
class GraphIndex final : public SearchIndex {
 public:
  // Below this, an exact scan takes under a fifth of a millisecond.
  static constexpr size_t kLeastRows = 20'000;
  static constexpr size_t kMostK = 100;

  // `exact` must outlive the result. Calibrates against it, and gives up when `abandoned`.
  static StatusOr<std::unique_ptr<GraphIndex>> Build(const ExactIndex& exact, size_t thread_count,
                                                     const std::function<bool()>& abandoned);

  // Whether a query could be answered by an index of these vectors.
  static bool Suits(const Scorer& scorer, const Query& query);
  // Whether this index was measured to reach the query's recall.
  bool Reaches(const Query& query) const { return EffortFor(query) > 0; }

  // A query that is not reached gets an exact answer.
  std::vector<Answer> Search(std::span<const Query* const> queries) const override;
  // The search itself. It looks at rows up to `effort` percent farther than its kth.
  Answer SearchWithEffort(const Query& query, double effort) const {
    return Try(query, effort).answer;
  }

  void add(FaissId n, const float* x) override;
  void reset() override;

 private:
  GraphIndex(const ExactIndex& exact, Graph graph, size_t thread_count);

  RecallCurve::Trial Try(const Query& query, double effort) const;
  double EffortFor(const Query& query) const;

  const ExactIndex& exact_;
  Graph graph_;
  RecallCurve shallow_;  // For k up to 10.
  RecallCurve deep_;     // For k up to kMostK.
};

}  // namespace firth
