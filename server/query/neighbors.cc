// Neighbors, Analogy and their batches.
#include <algorithm>
#include <cmath>

#include "server/query/batch.h"
#include "server/query/handlers.h"
#include "server/query/words.h"

namespace firth {
namespace {

size_t NeighborsWanted(const Scorer& scorer, uint32_t k) {
  return std::min<size_t>(k == 0 ? 10 : k, scorer.rows());
}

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
    query_.k = NeighborsWanted(call_.scorer(), request_.k());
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
    if (!query_.multiply && !one_word) {
      Probe sum = call_.scorer().Sum(query_.terms);
      FIRTH_RETURN_IF_ERROR(CheckDirection(sum, query_.metric));
      // Only the sum is scored, so a batch need not keep each vector that it has composed.
      if (query_.terms.size() > 1 &&
          !std::ranges::all_of(query_.terms, [](const Term& term) { return term.row.has_value(); }))
        query_.terms = std::vector<Term>{{.values = std::move(sum.values)}};
    }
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

// The terms of one query, as far as its cost goes.
struct TermCount {
  void Add(std::optional<WordId> row) {
    ++all;
    unstored += !row;
  }

  size_t all = 0;
  size_t unstored = 0;
};

// Whether the neighbour table is sure to answer a query for this one word.
bool IsKnown(const Snapshot& snapshot, const v1::NeighborsRequest& request, WordId word) {
  const v1::Metric metric = snapshot.space->record.metric();
  const v1::Filter& filter = request.filter();
  // A bound on the far side only cuts the list short.
  const bool skips_nearest = NearSign(metric) > 0 ? filter.has_max_score() : filter.has_min_score();
  return (request.metric() == v1::METRIC_UNSPECIFIED || request.metric() == metric) &&
         !request.farthest() && !skips_nearest && filter.most_frequent() == 0 &&
         !filter.has_among() && filter.exclude().empty() && request.k() <= NeighborTable::kDepth &&
         word < snapshot.table.capacity() && snapshot.table.Has(word);
}

// Adds all of a query but its words, and returns its k. One over the limit will fail, and is free.
template <typename Request>
size_t AddSearch(Cost& cost, const Request& request, v1::Method method, TermCount terms,
                 bool known) {
  const size_t k = NeighborsWanted(cost.scorer(), request.k());
  if (k > limits::kNeighbors) return 0;
  const size_t factors = method == v1::METHOD_MULTIPLY ? std::min(terms.all, kMaxFactors) : 0;
  const size_t kept = std::min(terms.unstored, std::max<size_t>(1, factors));
  cost.AddScratch(terms.unstored * cost.vector_bytes());
  cost.AddBytes(sizeof(Query) + 2.0 * terms.all * sizeof(Term) + kept * cost.vector_bytes());
  cost.AddFilter(request.filter());
  cost.AddEntries(k);
  if (request.filter().has_among()) {
    cost.AddRows(request.filter().among().words_size() * std::max<double>(1, factors));
  } else if (known) {
    cost.AddRows(k);
  } else {
    cost.AddScans(cost.scorer(), 1, k, factors);
  }
  return k;
}

size_t AddQuery(Cost& cost, const v1::NeighborsRequest& request) {
  TermCount terms;
  const std::optional<WordId> row =
      request.has_word() ? cost.AddWord(request.word()) : std::nullopt;
  if (!request.has_combination()) terms.Add(row);
  const v1::Combination& combination = request.combination();
  for (const auto* side : {&combination.positive(), &combination.negative()}) {
    for (const v1::Term& term : *side) {
      if (terms.all < limits::kTerms)
        terms.Add(term.has_vector() ? std::nullopt : cost.AddWord(term.word()));
    }
  }
  return AddSearch(cost, request, combination.method(), terms,
                   row && IsKnown(cost.snapshot(), request, *row));
}

size_t AddQuery(Cost& cost, const v1::AnalogyRequest& request) {
  TermCount terms;
  for (const std::string* word : {&request.a(), &request.b(), &request.c()})
    terms.Add(cost.AddWord(*word));
  return AddSearch(cost, request, request.method(), terms, false);
}

template <typename BatchRequest>
Status AddQueries(Cost& cost, const BatchRequest& batch) {
  size_t results = 0;
  FIRTH_RETURN_IF_ERROR(
      EstimateItems(cost, batch, [&](const auto& item) { results += AddQuery(cost, item); }));
  return limits::Check("the neighbours of a batch", results, limits::kResults);
}

template <typename Response>
Status SearchInto(Call& call, const std::vector<Query>& queries,
                  const std::vector<Response*>& responses) {
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Answer> answers, call.Search(queries));
  for (size_t i = 0; i < answers.size(); ++i) {
    responses[i]->set_approximate(answers[i].approximate);
    AddScoredWords(call.snapshot().words(), answers[i].hits, *responses[i]->mutable_neighbors());
  }
  return OkStatus();
}

template <typename Request, typename Response>
Status SearchOne(Call& call, const Request& request, Response& response) {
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

Status Estimate(Cost& cost, const v1::NeighborsRequest& request) {
  AddQuery(cost, request);
  return OkStatus();
}

Status Respond(Call& call, const v1::NeighborsRequest& request, v1::NeighborsResponse& response) {
  return SearchOne(call, request, response);
}

Status Estimate(Cost& cost, const v1::AnalogyRequest& request) {
  AddQuery(cost, request);
  return OkStatus();
}

Status Respond(Call& call, const v1::AnalogyRequest& request, v1::AnalogyResponse& response) {
  return SearchOne(call, request, response);
}

Status Estimate(Cost& cost, const v1::BatchNeighborsRequest& request) {
  return AddQueries(cost, request);
}

Status Respond(Call& call, const v1::BatchNeighborsRequest& request,
               v1::BatchNeighborsResponse& response) {
  return SearchMany<v1::NeighborsResponse>(call, request, response);
}

Status Estimate(Cost& cost, const v1::BatchAnalogyRequest& request) {
  return AddQueries(cost, request);
}

Status Respond(Call& call, const v1::BatchAnalogyRequest& request,
               v1::BatchAnalogyResponse& response) {
  return SearchMany<v1::AnalogyResponse>(call, request, response);
}

}  // namespace firth
