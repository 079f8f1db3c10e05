// Cluster and Project.
#include <algorithm>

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

// The request's words, or else the start of the vocabulary.
template <typename Request, typename Response>
StatusOr<ChosenWords> ChooseWords(Call& call, const Request& request, Response& response) {
  FIRTH_RETURN_IF_ERROR(call.Open(request.space(), *response.mutable_space()));
  FIRTH_ASSIGN_OR_RETURN(const v1::Metric metric, MetricFor(call, request.metric()));
  FIRTH_RETURN_IF_ERROR(call.Require(Lane::kHeavy));
  std::vector<WordId> rows;
  if (!request.has_words()) {
    const size_t all = call.scorer().rows();
    rows.resize(request.most_frequent() == 0 ? all
                                             : std::min<size_t>(request.most_frequent(), all));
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

Status Respond(Call& call, const v1::ClusterRequest& request, v1::ClusterResponse& response) {
  FIRTH_RETURN_IF_ERROR(limits::Check("clusters", request.clusters(), limits::kClusters));
  FIRTH_ASSIGN_OR_RETURN(const ChosenWords chosen, ChooseWords(call, request, response));
  const size_t count = chosen.rows.size();
  if (request.clusters() < 1 || request.clusters() > count) {
    return Invalid("clusters must be from 1 to the number of words, {}", count);
  }
  const size_t width = call.scorer().vectors().dense() ? call.scorer().dimension() : 256;
  FIRTH_RETURN_IF_ERROR(
      limits::Check("words times dimensions", count * width, limits::kClusteredValues));
  FIRTH_ASSIGN_OR_RETURN(
      const std::vector<uint32_t> clusters,
      ClusterPoints(PointsOf(call.scorer(), chosen.rows, chosen.metric), request.clusters(),
                    request.seed(), call.threads(), call.abandoned()));
  for (const WordId row : chosen.rows) response.add_words()->assign(call.snapshot().words()[row]);
  response.mutable_clusters()->Assign(clusters.begin(), clusters.end());
  return OkStatus();
}

Status Respond(Call& call, const v1::ProjectRequest& request, v1::ProjectResponse& response) {
  const bool tsne = request.projection() == v1::PROJECTION_TSNE;
  if (!v1::Projection_IsValid(request.projection())) return Invalid("there is no such projection");
  if (request.perplexity() != 0 && !(tsne && request.perplexity() >= 1)) {
    return Invalid("perplexity is for t-SNE, and at least 1");
  }
  FIRTH_ASSIGN_OR_RETURN(const ChosenWords chosen, ChooseWords(call, request, response));
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the words of a map", chosen.rows.size(), limits::kProjectedWords));
  const Points points = PointsOf(call.scorer(), chosen.rows, chosen.metric);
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
