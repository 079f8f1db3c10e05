#include "lib/index/calibration/approximate_index.h"

#include <cmath>
#include <utility>

#include <faiss/impl/FaissException.h>

namespace firth {
namespace {

constexpr size_t kShallowK = 10;
constexpr const char* kShallowArray = "recall-10";
constexpr const char* kDeepArray = "recall-100";

StatusOr<RecallCurve> ReadCurve(const Part& part, const char* name) {
  FIRTH_ASSIGN_OR_RETURN(const auto points, part.Get<RecallCurve::Point>(name));
  return RecallCurve{{points.begin(), points.end()}};
}

}  // namespace

ApproximateIndex::ApproximateIndex(const ExactIndex& exact, v1::Metric metric, size_t thread_count)
    : SearchIndex(exact.d, metric, thread_count), exact_(&exact) {
  ntotal = exact.ntotal;
}

ApproximateIndex::ApproximateIndex(size_t dimension, v1::Metric metric, size_t thread_count)
    : SearchIndex(dimension, metric, thread_count),
      own_rows_(std::make_unique<ExactIndex>(dimension, metric, thread_count)),
      exact_(own_rows_.get()) {}

StatusOr<ApproximateIndex::State> ApproximateIndex::MakeState(
    const std::function<bool()>& abandoned) const {
  State state;
  FIRTH_ASSIGN_OR_RETURN(state.candidates, BuildCandidates(abandoned));
  if (!state.candidates) return state;
  try {
    const Candidates& candidates = *state.candidates;
    state.shallow =
        RecallCurve::Measure(*exact_, candidates, {metric(), kShallowK, 1600, threads, abandoned});
    state.deep =
        RecallCurve::Measure(*exact_, candidates, {metric(), kMostK, 300, threads, abandoned});
  } catch (const faiss::FaissException& error) {
    return Invalid("FAISS cannot search the index: {}", ReasonOf(error));
  }
  if (abandoned()) return absl::CancelledError();
  return state;
}

void ApproximateIndex::Adopt(State state) {
  std::call_once(*building_, [] {});
  state_ = std::move(state);
}

const ApproximateIndex::State& ApproximateIndex::built() const {
  std::call_once(*building_, [&] { state_ = MakeState([] { return false; }); });
  if (!state_.ok()) throw faiss::FaissException(MessageOf(state_.status()));
  return *state_;
}

Status ApproximateIndex::Build(const std::function<bool()>& abandoned) {
  FIRTH_ASSIGN_OR_RETURN(State state, MakeState(abandoned));
  Adopt(std::move(state));
  return OkStatus();
}

Status ApproximateIndex::Open(const Part& part) {
  State state;
  FIRTH_ASSIGN_OR_RETURN(state.candidates, OpenCandidates(part));
  FIRTH_ASSIGN_OR_RETURN(state.shallow, ReadCurve(part, kShallowArray));
  FIRTH_ASSIGN_OR_RETURN(state.deep, ReadCurve(part, kDeepArray));
  Adopt(std::move(state));
  return OkStatus();
}

void ApproximateIndex::Save(Part& part) {
  const State& state = built();
  if (!state.candidates) return;
  state.candidates->Save(part);
  part.Put(kShallowArray, Array<RecallCurve::Point>::Copy(state.shallow.points));
  part.Put(kDeepArray, Array<RecallCurve::Point>::Copy(state.deep.points));
}

// Calibration says nothing of searches that filter out many rows.
bool ApproximateIndex::Suits(const Scorer& scorer, const Query& query) {
  return (query.effort > 0 || (query.recall > 0 && query.recall < 1)) &&
         !scorer.vectors().is_sparse() && !query.multiply && !query.farthest && !query.among &&
         query.selector == nullptr && query.k <= kMostK && query.excluded.size() <= kShallowK &&
         query.row_limit >= scorer.rows() &&
         std::isinf(NearSign(query.metric) > 0 ? query.max_score : query.min_score);
}

double ApproximateIndex::EffortFor(const Query& query) const {
  if (query.metric != metric() || !Suits(scorer(), query)) return 0;
  const State& state = built();
  if (!state.candidates) return 0;
  if (query.effort > 0) return std::min(query.effort, state.candidates->efforts().most);
  return (query.k <= kShallowK ? state.shallow : state.deep).EffortFor(query.recall);
}

std::vector<Answer> ApproximateIndex::AnswerAll(std::span<const Query* const> queries) const {
  std::vector<Answer> answers(queries.size());
  std::vector<const Query*> unreached;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (const double effort = EffortFor(*queries[i]); effort > 0) {
      Selection selection(scorer(), *queries[i]);
      state_->candidates->Offer(selection, effort);
      answers[i] = {selection.Finish(), true};
    } else {
      unreached.push_back(queries[i]);
    }
  }
  if (unreached.empty()) return answers;
  std::vector<Answer> exact = exact_->Search(unreached);
  for (size_t next = 0; Answer & answer : answers) {
    if (!answer.approximate) answer = std::move(exact[next++]);
  }
  return answers;
}

ExactIndex& ApproximateIndex::RowsToChange() {
  state_ = State();
  building_ = std::make_unique<std::once_flag>();
  if (!own_rows_) {
    auto copy = std::make_unique<ExactIndex>(d, metric(), threads);
    copy->AddRowsOf(*exact_);
    own_rows_ = std::move(copy);
    exact_ = own_rows_.get();
  }
  return *own_rows_;
}

void ApproximateIndex::add(FaissId n, const float* x) {
  RowsToChange().add(n, x);
  ntotal = exact_->ntotal;
}

size_t ApproximateIndex::remove_ids(const faiss::IDSelector& removed) {
  const size_t count = RowsToChange().remove_ids(removed);
  ntotal = exact_->ntotal;
  return count;
}

void ApproximateIndex::reset() {
  RowsToChange().reset();
  ntotal = 0;
}

}  // namespace firth
