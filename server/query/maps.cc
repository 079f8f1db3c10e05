// Cluster and Project.
#include <algorithm>
#include <numeric>

#include "lib/text/utf8.h"
#include "server/geometry/layout.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/words.h"

namespace firth {
namespace {

struct ChosenWords {
  std::vector<WordId> rows;
  v1::Metric metric;
};

template <typename Request>
size_t CountOfWords(const Scorer& scorer, const Request& request) {
  if (request.has_words()) return request.words().words_size();
  return request.most_frequent() == 0 ? scorer.rows()
                                      : std::min<size_t>(request.most_frequent(), scorer.rows());
}

template <typename Request>
Status AddLayout(Cost& cost, const Request& request, const LayoutCost& layout) {
  cost.AddOperations(layout.operations);
  cost.AddBytes(layout.bytes);
  cost.AddEntries(CountOfWords(cost.scorer(), request));
  // Even a small one may wait for the threads of the linear algebra.
  cost.AddWait();
  return cost.AddSet(request.words().words());
}

// The request's words, or else the start of the vocabulary.
template <typename Request, typename Response>
StatusOr<ChosenWords> ChooseWords(Call& call, const Request& request, Response& response) {
  FIRTH_ASSIGN_OR_RETURN(const v1::Metric metric, MetricFor(call, request.metric()));
  std::vector<WordId> rows;
  if (!request.has_words()) {
    rows.resize(CountOfWords(call.scorer(), request));
    std::iota(rows.begin(), rows.end(), 0);
    return ChosenWords{std::move(rows), metric};
  }
  if (request.most_frequent() > 0) return Invalid("give either words or most_frequent, not both");
  FIRTH_ASSIGN_OR_RETURN(const auto terms, ResolveSet(call, request.words().words(), metric,
                                                      *response.mutable_matches()));
  for (size_t i = 0; i < terms.size(); ++i) {
    const std::optional<WordId> row = terms[i].row;
    if (!row) return Invalid("{} is not in the vocabulary", Quoted(request.words().words(i)));
    rows.push_back(*row);
  }
  return ChosenWords{std::move(rows), metric};
}

}  // namespace

Status Estimate(Cost& cost, const v1::ClusterRequest& request) {
  FIRTH_RETURN_IF_ERROR(limits::Check("clusters", request.clusters(), limits::kClusters));
  const size_t count = CountOfWords(cost.scorer(), request);
  FIRTH_RETURN_IF_ERROR(limits::Check("words times dimensions",
                                      count * PointMaker::MostColumns(cost.scorer(), count),
                                      limits::kClusteredValues));
  return AddLayout(cost, request, CostOfClusters(cost.scorer(), count, request.clusters()));
}

Status Respond(Call& call, const v1::ClusterRequest& request, v1::ClusterResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const ChosenWords chosen, ChooseWords(call, request, response));
  if (request.clusters() < 1 || request.clusters() > chosen.rows.size())
    return Invalid("clusters must be from 1 to the number of words, {}", chosen.rows.size());
  FIRTH_ASSIGN_OR_RETURN(
      const std::vector<uint32_t> clusters,
      ClusterRows(PointMaker(call.scorer(), chosen.rows, chosen.metric), chosen.rows,
                  request.clusters(), request.seed(), call.threads(), call.abandoned()));
  for (const WordId row : chosen.rows) response.add_words()->assign(call.snapshot().words()[row]);
  response.mutable_clusters()->Assign(clusters.begin(), clusters.end());
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::ProjectRequest& request) {
  const size_t count = CountOfWords(cost.scorer(), request);
  FIRTH_RETURN_IF_ERROR(limits::Check("the words of a map", count, limits::kProjectedWords));
  const bool tsne = request.projection() == v1::PROJECTION_TSNE;
  return AddLayout(cost, request, (tsne ? CostOfTsne : CostOfMds)(cost.scorer(), count));
}

Status Respond(Call& call, const v1::ProjectRequest& request, v1::ProjectResponse& response) {
  const bool tsne = request.projection() == v1::PROJECTION_TSNE;
  if (!v1::Projection_IsValid(request.projection())) return Invalid("there is no such projection");
  if (request.perplexity() != 0 && !(tsne && request.perplexity() >= 1)) {
    return Invalid("perplexity is for t-SNE, and at least 1");
  }
  FIRTH_ASSIGN_OR_RETURN(const ChosenWords chosen, ChooseWords(call, request, response));
  const Points points = PointMaker(call.scorer(), chosen.rows, chosen.metric).Make(chosen.rows);
  const double perplexity =
      request.perplexity() > 0 ? request.perplexity() : std::clamp(points.size() / 4.0, 1.5, 30.0);
  FIRTH_ASSIGN_OR_RETURN(
      const std::vector<Position> positions,
      tsne ? ProjectByTsne(points, perplexity, call.abandoned()) : ProjectByMds(points));
  for (size_t i = 0; i < positions.size(); ++i) {
    v1::Point& point = *response.add_points();
    point.mutable_word()->assign(call.snapshot().words()[chosen.rows[i]]);
    point.set_x(positions[i].x);
    point.set_y(positions[i].y);
  }
  return OkStatus();
}

}  // namespace firth
