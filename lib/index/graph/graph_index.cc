#include "lib/index/graph/graph_index.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace firth {
namespace {

constexpr size_t kShallowK = 10;

}  // namespace

StatusOr<std::unique_ptr<GraphIndex>> GraphIndex::Build(const ExactIndex& exact,
                                                        size_t thread_count,
                                                        const std::function<bool()>& abandoned) {
  FIRTH_ASSIGN_OR_RETURN(Graph graph, Graph::Build(exact, thread_count, abandoned));
  std::unique_ptr<GraphIndex> index(new GraphIndex(exact, std::move(graph), thread_count));
  const auto search = std::bind_front(&GraphIndex::Try, index.get());
  index->shallow_ = RecallCurve(exact, kShallowK, 1600, search, abandoned);
  index->deep_ = RecallCurve(exact, kMostK, 300, search, abandoned);
  if (abandoned()) return absl::CancelledError();
  return index;
}

GraphIndex::GraphIndex(const ExactIndex& exact, Graph graph, size_t thread_count)
    : SearchIndex(exact.d, v1::METRIC_COSINE, thread_count),
      exact_(exact),
      graph_(std::move(graph)) {
  ntotal = exact.ntotal;
}

void GraphIndex::add(FaissId /*n*/, const float* /*x*/) {
  throw std::logic_error("it is immutable");
}
void GraphIndex::reset() { throw std::logic_error("it is immutable"); }

bool GraphIndex::Suits(const Scorer& scorer, const Query& query) {
  return query.recall > 0 && query.recall < 1 && scorer.vectors().dense() &&
         scorer.rows() >= kLeastRows && query.metric == v1::METRIC_COSINE && !query.multiply &&
         !query.farthest && !query.among && query.k <= kMostK &&
         query.excluded.size() <= kShallowK && query.row_limit >= scorer.rows() &&
         std::isinf(query.max_score);
}

RecallCurve::Trial GraphIndex::Try(const Query& query, double effort) const {
  Selection selection(exact_.scorer(), query);
  const size_t wanted = query.k + query.excluded.size();
  const Beam beam =
      graph_.Walk(selection, 0, Beam(wanted, wanted + 2 * effort * effort, effort / 100));
  // The first rows set a threshold, which few of the rest pass.
  const std::span<const Beam::Entry> entries = beam.entries();
  std::vector<WordId> rows;
  for (size_t first = 0; first < entries.size(); first += wanted) {
    rows.clear();
    for (const Beam::Entry entry :
         entries.subspan(first, std::min(wanted, entries.size() - first))) {
      if (entry.estimate >= selection.threshold()) rows.push_back(graph_.RowIn(entry.slot));
    }
    if (rows.empty()) break;
    selection.ScoreAll(rows);
  }
  return {{selection.Finish(), true}, beam.offered()};
}

double GraphIndex::EffortFor(const Query& query) const {
  return (query.k <= kShallowK ? shallow_ : deep_).EffortFor(query.recall);
}

std::vector<Answer> GraphIndex::Search(std::span<const Query* const> queries) const {
  std::vector<Answer> answers;
  answers.reserve(queries.size());
  for (const Query* query : queries) {
    const double effort = query->recall > 0 ? EffortFor(*query) : 0;
    answers.push_back(effort > 0 ? SearchWithEffort(*query, effort)
                                 : exact_.Search({&query, 1})[0]);
  }
  return answers;
}

}  // namespace firth
