#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/base/status.h"
#include "lib/index/calibration/recall_curve.h"

namespace firth {

// Searches dense vectors by scoring only some Candidates, exactly, with the least effort that was
// measured to reach the query's recall. Any query that it cannot serve so gets an exact answer.
//
// Rows are best added in bulk, since the first search after a change builds everything again.
class ApproximateIndex : public SearchIndex {
 public:
  static constexpr size_t kMostK = 100;

  // Builds and calibrates now, where the first search otherwise would.
  Status Build(const std::function<bool()>& abandoned = [] { return false; });
  // In place of that, reads what Save wrote for the same vectors.
  Status Open(const Part& part);
  // Adds nothing if the rows were too few to build for.
  void Save(Part& part);

  // Whether a query has nothing that rules out an approximate answer from these vectors.
  static bool Suits(const Scorer& scorer, const Query& query);
  // Whether this index would answer it approximately.
  bool Reaches(const Query& query) const { return EffortFor(query) > 0; }
  // The highest recall of a top ten that it was measured to reach.
  double best_recall() const { return built().shallow.best_recall(); }

  void add(FaissId n, const float* x) override;
  size_t remove_ids(const faiss::IDSelector& removed) override;
  void reset() override;
  const Scorer& scorer() const final { return exact_->scorer(); }

 protected:
  using CandidatesOr = StatusOr<std::unique_ptr<Candidates>>;

  // Searches the rows of `exact`, which must outlive it, and copies them if it is changed.
  ApproximateIndex(const ExactIndex& exact, v1::Metric metric, size_t thread_count);
  // An empty index, for `add` to fill.
  ApproximateIndex(size_t dimension, v1::Metric metric, size_t thread_count);

  const ExactIndex& exact() const { return *exact_; }

  // Null if the rows are too few to be worth it.
  virtual CandidatesOr BuildCandidates(const std::function<bool()>& abandoned) const = 0;
  virtual CandidatesOr OpenCandidates(const Part& part) const = 0;

 private:
  struct State {
    std::unique_ptr<Candidates> candidates;
    RecallCurve shallow;  // For k up to 10.
    RecallCurve deep;     // For k up to kMostK.
  };

  std::vector<Answer> AnswerAll(std::span<const Query* const> queries) const override;
  double EffortFor(const Query& query) const;
  StatusOr<State> MakeState(const std::function<bool()>& abandoned) const;
  void Adopt(State state);
  const State& built() const;
  // Forgets what was built, and returns rows that are this index's own.
  ExactIndex& RowsToChange();

  std::unique_ptr<ExactIndex> own_rows_;
  const ExactIndex* exact_;
  std::unique_ptr<std::once_flag> building_ = std::make_unique<std::once_flag>();
  mutable StatusOr<State> state_;
};

}  // namespace firth
