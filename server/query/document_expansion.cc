#include "server/query/document_expansion.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "lib/search/search.h"
#include "lib/space/bm25.h"
#include "server/query/document_queries.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

// The constants here gave Tantivy its best nDCG@10 on every second query of the test collections.
constexpr size_t kExpansionPassages = 10;

using RowWeights = std::map<WordId, double>;

// A passage's terms that have rows, with their BM25 weights at length 1.
RowWeights UnitTermWeights(const Collection& collection, const SearchHit& hit) {
  const Segment& segment = collection.segment(hit.ref.segment);
  const Passage& passage = segment.passages[hit.passage];
  const std::span<const float> idfs = collection.model().idfs();
  RowWeights weights;
  for (const Token token : segment.TokensOf(passage)) {
    if ((token & kJoinedToken) == 0 && token < idfs.size()) ++weights[token];
  }
  double squares = 0;
  for (auto& [row, weight] : weights) {
    weight =
        idfs[row] * bm25::Saturation(weight, passage.length / collection.record().mean_length());
    squares += weight * weight;
  }
  for (auto& [row, weight] : weights) weight /= std::sqrt(squares);
  return weights;
}

// What the best passages have in common. They count almost equally: terms of the first alone would
// only raise it further, and the engine has probably found it already.
RowWeights TermsOfBestPassages(const Collection& collection, const std::vector<SearchHit>& hits) {
  constexpr double kTemperature = 30;
  RowWeights sum;
  for (const SearchHit& hit : hits) {
    const double share = std::exp((hit.score.total() - hits[0].score.total()) / kTemperature);
    for (const auto& [row, weight] : UnitTermWeights(collection, hit)) sum[row] += share * weight;
  }
  return sum;
}

std::vector<WordId> SortedRowsOf(const TextQuery& query) {
  std::vector<WordId> rows;
  for (const QueryTerm& term : query.terms) {
    if (term.row) rows.push_back(*term.row);
  }
  std::ranges::sort(rows);
  return rows;
}

// The weight of twenty terms together. A long query needs less help for each of its words.
double ExpansionWeight(const Snapshot& snapshot, const TextQuery& query) {
  double content = 0;
  for (const QueryTerm& term : query.terms)
    content += term.joined ? 0 : RarityOf(snapshot, {.row = term.row});
  return 1.8 * std::sqrt(content);
}

// Up to 1, where the best passages are about level. Where one stands far above the rest, as when a
// question repeats its answer's words, the others' terms can only mislead.
double NeedOfExpansion(const std::vector<SearchHit>& hits) {
  double level = 0;
  for (size_t i = 1; i < hits.size(); ++i)
    level += hits[i].score.total() / (hits[0].score.total() + 1e-9) / (hits.size() - 1);
  return std::pow(std::clamp(1.6 * level, 0.1, 1.0), 2);
}

// Those of the candidates that pass the request's filter, with their cosines with the query.
StatusOr<std::vector<Hit>> FilteredByRequest(Call& call, const v1::Filter& filter, Query query,
                                             const RowWeights& candidates, Strings& unknown) {
  FIRTH_RETURN_IF_ERROR(ApplyFilter(call, filter, query, unknown));
  std::vector<WordId> rows;
  for (const auto& [row, weight] : candidates) {
    if (!query.among || std::ranges::binary_search(*query.among, row)) rows.push_back(row);
  }
  if (rows.empty() || query.terms[0].values.empty()) return std::vector<Hit>();
  query.k = rows.size();
  query.among = std::move(rows);
  FIRTH_ASSIGN_OR_RETURN(std::vector<Answer> answers, call.Search({query}));
  return std::move(answers[0].hits);
}

}  // namespace

void AddDocumentExpansionCost(Cost& cost, const v1::ExpandQueryRequest& request) {
  const double words = std::min<double>(request.query().size() / 6.0 + 1, TextQuery::kMostTerms);
  const double candidates = kExpansionPassages * cost.snapshot().collection->record().mean_length();
  AddSearchCost(cost, request.query().size(), false);
  cost.AddFilter(request.filter());
  cost.AddRows(candidates * (1 + 2 * words));
  cost.AddEntries(candidates);
}

Status ExpandFromDocuments(Call& call, const v1::ExpandQueryRequest& request, size_t wanted,
                           v1::ExpandQueryResponse& response) {
  const Snapshot& snapshot = call.snapshot();
  const Collection& collection = *snapshot.collection;
  Analyzer analyzer(collection.language());
  FIRTH_ASSIGN_OR_RETURN(const TextQuery query, ParseText(call, analyzer, request.query(), {},
                                                          *response.mutable_coverage()));
  const std::vector<WordId> meant = SortedRowsOf(query);
  const std::vector<WordId> typed =
      query.corrected.empty()
          ? meant
          : SortedRowsOf(ParseQuery(collection, analyzer, request.query(), {.verbatim = true}));
  const std::vector<SearchHit> best = Search(collection, query, {}, kExpansionPassages);
  RowWeights merits = TermsOfBestPassages(collection, best);
  // A word that was meant but not typed is a respelling. It comes first, and weighs as if typed.
  for (const WordId row : meant) merits[row] = HUGE_VAL;
  FIRTH_ASSIGN_OR_RETURN(std::vector<Hit> hits,
                         FilteredByRequest(call, request.filter(),
                                           {.terms = {{.values = query.vector}}, .excluded = typed},
                                           merits, *response.mutable_unknown_words()));
  if (!request.unfiltered()) snapshot.term_filter().KeepExpansions(meant, hits);
  std::ranges::stable_sort(hits, std::greater(), [&](const Hit& hit) { return merits[hit.row]; });
  hits.resize(std::min(hits.size(), wanted));

  double total = 0;
  for (const Hit& hit : hits) total += std::isinf(merits[hit.row]) ? 0 : std::sqrt(merits[hit.row]);
  const double scale = ExpansionWeight(snapshot, query) * NeedOfExpansion(best) *
                       std::pow(hits.size() / 20.0, 0.4) / total;
  for (const Hit& hit : hits) {
    v1::Expansion& expansion = *response.add_terms();
    expansion.set_term(AsSearchTerm(snapshot, hit.row));
    expansion.set_score(hit.score);
    expansion.set_weight(std::min(1.0, scale * std::sqrt(merits[hit.row])));
  }
  return OkStatus();
}

}  // namespace firth
