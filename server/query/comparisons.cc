// The calls that score given words against each other.
#include <algorithm>

#include "server/query/batch.h"
#include "server/query/handlers.h"
#include "server/query/words.h"

namespace firth {
namespace {

struct ScoredPair {
  v1::Metric metric;
  Term a;
  Probe probe;
  double score;
};

template <typename Request>
void AddPair(Cost& cost, const Request& request) {
  cost.AddWord(request.a());
  cost.AddWord(request.b());
}

const Strings& ColumnsOf(const v1::SimilarityMatrixRequest& request) {
  return request.columns().empty() ? request.rows() : request.columns();
}

template <typename Request>
StatusOr<ScoredPair> ScorePair(Call& call, const Request& request, Matches& matches) {
  FIRTH_ASSIGN_OR_RETURN(const v1::Metric metric, MetricFor(call, request.metric()));
  FIRTH_ASSIGN_OR_RETURN(Term a, ResolveWord(call, request.a(), metric, *matches.Add()));
  FIRTH_ASSIGN_OR_RETURN(const Term b, ResolveWord(call, request.b(), metric, *matches.Add()));
  Probe probe = call.scorer().VectorOf(a);
  const double score = call.scorer().Score(probe, b, metric);
  return ScoredPair{metric, std::move(a), std::move(probe), score};
}

Status FillSimilarity(Call& call, const v1::SimilarityRequest& request,
                      v1::SimilarityResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const ScoredPair pair,
                         ScorePair(call, request, *response.mutable_matches()));
  response.set_metric(pair.metric);
  response.set_score(pair.score);
  return OkStatus();
}

Probe MeanOf(const Scorer& scorer, std::vector<Term> terms) {
  for (Term& term : terms) term.weight /= terms.size();
  return scorer.Sum(terms);
}

}  // namespace

Status Estimate(Cost& cost, const v1::SimilarityRequest& request) {
  AddPair(cost, request);
  return OkStatus();
}

Status Respond(Call& call, const v1::SimilarityRequest& request, v1::SimilarityResponse& response) {
  return FillSimilarity(call, request, response);
}

Status Estimate(Cost& cost, const v1::BatchSimilarityRequest& request) {
  return EstimateItems(cost, request, [&](const auto& item) { AddPair(cost, item); });
}

Status Respond(Call& call, const v1::BatchSimilarityRequest& request,
               v1::BatchSimilarityResponse& response) {
  return ForEachItem(call, request, response, std::bind_front(FillSimilarity, std::ref(call)));
}

Status Estimate(Cost& cost, const v1::RankRequest& request) {
  AddPair(cost, request);
  // For a distant pair, nearly every row is in reach.
  cost.AddOperations(cost.scorer().vectors().bytes() / 2.0);
  cost.AddBytes(2.0 * sizeof(double) * cost.scorer().rows());
  return OkStatus();
}

Status Respond(Call& call, const v1::RankRequest& request, v1::RankResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const ScoredPair pair,
                         ScorePair(call, request, *response.mutable_matches()));
  Query query{.terms = {pair.a}, .metric = pair.metric};
  (NearSign(pair.metric) > 0 ? query.min_score : query.max_score) = pair.score;
  std::vector<WordId> rows = call.snapshot().index.RowsInReach(query);
  std::erase(rows, pair.a.row);
  FIRTH_ASSIGN_OR_RETURN(const size_t nearer,
                         call.scorer().CountNearer(pair.probe, rows, pair.metric, pair.score,
                                                   [&] { return call.CheckWanted(); }));
  response.set_rank(nearer + 1);
  response.set_score(pair.score);
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::OddOneOutRequest& request) {
  cost.AddRows(2.0 * request.words_size());
  cost.AddEntries(request.words_size(), request.ByteSizeLong());
  // The mean is taken of a copy of the set.
  FIRTH_RETURN_IF_ERROR(cost.AddSet(request.words()));
  return cost.AddSet(request.words());
}

Status Respond(Call& call, const v1::OddOneOutRequest& request, v1::OddOneOutResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const v1::Metric metric, MetricFor(call, request.metric()));
  FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms,
                         ResolveSet(call, request.words(), metric, *response.mutable_matches()));
  for (Term& term : terms) WeighAsUnit(call.scorer(), metric, term);
  const Probe mean = MeanOf(call.scorer(), terms);
  FIRTH_RETURN_IF_ERROR(CheckDirection(mean, metric));
  for (size_t i = 0; i < terms.size(); ++i) {
    v1::ScoredWord& scored = *response.add_ranking();
    scored.set_word(request.words(i));
    scored.set_score(call.scorer().Score(mean, terms[i], metric));
  }
  auto& ranking = *response.mutable_ranking();
  std::stable_sort(ranking.pointer_begin(), ranking.pointer_end(),
                   [&](const auto* a, const auto* b) {
                     return NearSign(metric) * a->score() < NearSign(metric) * b->score();
                   });
  response.set_word(ranking[0].word());
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::SetSimilarityRequest& request) {
  FIRTH_RETURN_IF_ERROR(cost.AddSet(request.a()));
  return cost.AddSet(request.b());
}

Status Respond(Call& call, const v1::SetSimilarityRequest& request,
               v1::SetSimilarityResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const v1::Metric metric, MetricFor(call, request.metric()));
  std::vector<Probe> means;
  for (const Strings* words : {&request.a(), &request.b()}) {
    FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms,
                           ResolveSet(call, *words, metric, *response.mutable_matches()));
    FIRTH_RETURN_IF_ERROR(
        CheckDirection(means.emplace_back(MeanOf(call.scorer(), std::move(terms))), metric));
  }
  response.set_score(Scorer::Score(means[0], means[1], metric));
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::SimilarityMatrixRequest& request) {
  const size_t cells = static_cast<size_t>(request.rows_size()) * ColumnsOf(request).size();
  FIRTH_RETURN_IF_ERROR(limits::Check("the cells of a matrix", cells, limits::kResults));
  cost.AddOperations(static_cast<double>(cells) * cost.scorer().row_cost());
  cost.AddScratch(2 * Scorer::kGroup * cost.vector_bytes());
  cost.AddValues(cells, sizeof(double));
  FIRTH_RETURN_IF_ERROR(cost.AddSet(request.rows()));
  return cost.AddSet(ColumnsOf(request));
}

Status Respond(Call& call, const v1::SimilarityMatrixRequest& request,
               v1::SimilarityMatrixResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const v1::Metric metric, MetricFor(call, request.metric()));
  FIRTH_ASSIGN_OR_RETURN(const auto rows,
                         ResolveSet(call, request.rows(), metric, *response.mutable_matches()));
  FIRTH_ASSIGN_OR_RETURN(const auto columns,
                         ResolveSet(call, ColumnsOf(request), metric, *response.mutable_matches()));
  response.mutable_scores()->Reserve(rows.size() * columns.size());
  for (size_t first = 0; first < rows.size(); first += Scorer::kGroup) {
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    const auto group =
        std::span(rows).subspan(first, std::min(Scorer::kGroup, rows.size() - first));
    for (const double score : call.scorer().ScoreGroup(group, columns, metric))
      response.add_scores(score);
  }
  return OkStatus();
}

}  // namespace firth
