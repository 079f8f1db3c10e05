// Neighbors, Analogy and their batches.
#include <algorithm>
#include <cmath>

#include "server/query/batch.h"
#include "server/query/handlers.h"
#include "server/query/words.h"

namespace firth {
namespace {

// Builds a Query from the parts that the two kinds of request share.
template <typename Request, typename Response>
class QueryBuilder {
 public:
  QueryBuilder(Call& call, const Request& request, Response& response)
      : call_(call), request_(request), response_(response) {}

  Status Begin(v1::Method method) {
    FIRTH_ASSIGN_OR_RETURN(query_.metric, MetricFor(call_, request_.metric()));
    if (!v1::Method_IsValid(method))
      return Invalid("there is no method {}", static_cast<int>(method));
    query_.multiply = method == v1::METHOD_MULTIPLY;
    if (query_.multiply && request_.metric() == v1::METRIC_UNSPECIFIED)
      query_.metric = v1::METRIC_COSINE;
    if (query_.multiply && query_.metric != v1::METRIC_COSINE)
      return Invalid("3CosMul works only on cosines");
    response_.set_metric(query_.metric);
    query_.k = std::min<size_t>(request_.k() == 0 ? 10 : request_.k(), call_.scorer().rows());
    query_.recall = request_.recall();
    if (!(query_.recall >= 0 && query_.recall <= 1)) return Invalid("recall must be from 0 to 1");
    return limits::Check("k", query_.k, limits::kNeighbors);
  }

  Status AddWord(const std::string& word, double weight) {
    FIRTH_ASSIGN_OR_RETURN(Term term,
                           ResolveWord(call_, word, query_.metric, *response_.add_matches()));
    term.weight = weight;
    WeighAsUnit(call_.scorer(), query_.metric, term);
    if (term.row) query_.excluded.push_back(*term.row);
    query_.terms.push_back(std::move(term));
    return OkStatus();
  }

  Status AddVector(const v1::Vector& vector, double weight) {
    if (static_cast<size_t>(vector.values_size()) != call_.scorer().dimension()) {
      return Invalid("the vector has {} values, and the space has {} dimensions",
                     vector.values_size(), call_.scorer().dimension());
    }
    query_.terms.push_back(
        {.values = {vector.values().begin(), vector.values().end()}, .weight = weight});
    return CheckDirection(Probe(query_.terms.back().values),
                          query_.multiply ? query_.metric : v1::METRIC_DOT);
  }

  Status AddTerms(const google::protobuf::RepeatedPtrField<v1::Term>& terms, double sign) {
    const size_t count = query_.terms.size() + terms.size();
    FIRTH_RETURN_IF_ERROR(limits::Check("the terms of a query", count,
                                        query_.multiply ? kMaxFactors : limits::kTerms));
    FIRTH_RETURN_IF_ERROR(call_.Spend(terms.size() * call_.scorer().row_cost()));
    for (const v1::Term& term : terms) {
      if (term.has_weight() && query_.multiply) return Invalid("3CosMul takes no weights");
      const double weight = sign * (term.has_weight() ? term.weight() : 1);
      FIRTH_RETURN_IF_ERROR(term.has_vector() ? AddVector(term.vector(), weight)
                                              : AddWord(term.word(), weight));
    }
    return OkStatus();
  }

  StatusOr<Query> Finish(bool farthest) {
    if (query_.terms.empty()) return Invalid("the query has no word, vector or term");
    query_.farthest = farthest;
    Term& first = query_.terms[0];
    // Length does not change a cosine, and the stored values give the very score that Similarity
    // does.
    if (query_.terms.size() == 1 && query_.metric == v1::METRIC_COSINE && first.weight > 0)
      first.weight = 1;
    const bool one_word = query_.terms.size() == 1 && first.row && first.weight == 1;
    if (!query_.multiply && !one_word)
      FIRTH_RETURN_IF_ERROR(CheckDirection(call_.scorer().Sum(query_.terms), query_.metric));
    FIRTH_RETURN_IF_ERROR(
        ApplyFilter(call_, request_.filter(), query_, *response_.mutable_unknown_words()));
    return std::move(query_);
  }

 private:
  Call& call_;
  const Request& request_;
  Response& response_;
  Query query_;
};

StatusOr<Query> BuildQuery(Call& call, const v1::NeighborsRequest& request,
                           v1::NeighborsResponse& response) {
  QueryBuilder builder(call, request, response);
  FIRTH_RETURN_IF_ERROR(builder.Begin(request.combination().method()));
  if (request.has_word()) FIRTH_RETURN_IF_ERROR(builder.AddWord(request.word(), 1));
  if (request.has_vector()) FIRTH_RETURN_IF_ERROR(builder.AddVector(request.vector(), 1));
  FIRTH_RETURN_IF_ERROR(builder.AddTerms(request.combination().positive(), 1));
  FIRTH_RETURN_IF_ERROR(builder.AddTerms(request.combination().negative(), -1));
  return builder.Finish(request.farthest());
}

StatusOr<Query> BuildQuery(Call& call, const v1::AnalogyRequest& request,
                           v1::AnalogyResponse& response) {
  QueryBuilder builder(call, request, response);
  FIRTH_RETURN_IF_ERROR(builder.Begin(request.method()));
  FIRTH_RETURN_IF_ERROR(builder.AddWord(request.a(), -1));
  FIRTH_RETURN_IF_ERROR(builder.AddWord(request.b(), 1));
  FIRTH_RETURN_IF_ERROR(builder.AddWord(request.c(), 1));
  return builder.Finish(false);
}

template <typename Response>
Status SearchInto(Call& call, const std::vector<Query>& queries,
                  const std::vector<Response*>& responses) {
  size_t results = 0;
  for (const Query& query : queries) results += query.k;
  FIRTH_RETURN_IF_ERROR(limits::Check("the neighbours of a batch", results, limits::kResults));
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Answer> answers, call.Search(queries));
  for (size_t i = 0; i < answers.size(); ++i) {
    responses[i]->set_approximate(answers[i].approximate);
    AddScoredWords(call.snapshot().words(), answers[i].hits, *responses[i]->mutable_neighbors());
  }
  return OkStatus();
}

template <typename Request, typename Response>
Status SearchOne(Call& call, const Request& request, Response& response) {
  FIRTH_RETURN_IF_ERROR(call.Open(request.space(), *response.mutable_space()));
  std::vector<Query> queries(1);
  FIRTH_ASSIGN_OR_RETURN(queries[0], BuildQuery(call, request, response));
  return SearchInto<Response>(call, queries, {&response});
}

template <typename Response, typename BatchRequest, typename BatchResponse>
Status SearchMany(Call& call, const BatchRequest& batch, BatchResponse& results) {
  std::vector<Query> queries;
  std::vector<Response*> responses;
  FIRTH_RETURN_IF_ERROR(
      ForEachItem(call, batch, results, [&](const auto& request, Response& response) {
        FIRTH_ASSIGN_OR_RETURN(Query query, BuildQuery(call, request, response));
        queries.push_back(std::move(query));
        responses.push_back(&response);
        return OkStatus();
      }));
  return SearchInto(call, queries, responses);
}

}  // namespace

Status Respond(Call& call, const v1::NeighborsRequest& request, v1::NeighborsResponse& response) {
  return SearchOne(call, request, response);
}

Status Respond(Call& call, const v1::AnalogyRequest& request, v1::AnalogyResponse& response) {
  return SearchOne(call, request, response);
}

Status Respond(Call& call, const v1::BatchNeighborsRequest& request,
               v1::BatchNeighborsResponse& response) {
  return SearchMany<v1::NeighborsResponse>(call, request, response);
}

Status Respond(Call& call, const v1::BatchAnalogyRequest& request,
               v1::BatchAnalogyResponse& response) {
  return SearchMany<v1::AnalogyResponse>(call, request, response);
}

}  // namespace firth
