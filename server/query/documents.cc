// SearchDocuments and its batch.
#include <algorithm>
#include <cmath>

#include "lib/search/search.h"
#include "lib/search/snippet.h"
#include "server/query/batch.h"
#include "server/query/document_queries.h"
#include "server/query/folded_search.h"
#include "server/query/handlers.h"

namespace firth {
namespace {

size_t PageSize(const v1::SearchDocumentsRequest& request, const Snapshot& snapshot) {
  return std::min<size_t>(request.k() == 0 ? 10 : request.k(),
                          snapshot.space->record.searchable_documents());
}

Status CheckRequest(const Snapshot& snapshot, const v1::SearchDocumentsRequest& request) {
  FIRTH_RETURN_IF_ERROR(CheckKeepsDocuments(snapshot));
  if (request.query_case() == v1::SearchDocumentsRequest::QUERY_NOT_SET)
    return Invalid("the query has no text or document");
  if (std::isnan(request.min_score())) return Invalid("min_score must be a number");
  if (!v1::SearchMode_IsValid(request.mode())) return Invalid("there is no such mode");
  if (!snapshot.collection &&
      (request.where_size() > 0 || request.mode() == v1::SEARCH_MODE_KEYWORDS)) {
    return Error(StatusCode::kFailedPrecondition,
                 "{} has no fields or keyword index: train with --model search",
                 snapshot.ref.ToString());
  }
  size_t values = 0;
  for (const v1::Condition& condition : request.where()) values += condition.one_of().values_size();
  FIRTH_RETURN_IF_ERROR(limits::Check("the conditions", request.where_size(), limits::kConditions));
  FIRTH_RETURN_IF_ERROR(limits::Check("the values of one_of", values, limits::kConditionValues));
  return limits::Check(request.offset() > 0 ? "offset plus k" : "k",
                       request.offset() + PageSize(request, snapshot), limits::kNeighbors);
}

void AddCost(Cost& cost, const v1::SearchDocumentsRequest& request) {
  const Snapshot& snapshot = cost.snapshot();
  const size_t shown = PageSize(request, snapshot);
  const size_t depth = request.offset() + shown + 1;
  cost.AddEntries(shown);
  if (!snapshot.collection) {
    cost.AddText(request.text());
    return cost.AddScans(snapshot.documents.scorer(), 1, depth);
  }
  constexpr size_t kPassageBytes = 4000;
  AddSearchCost(cost, request.has_document() ? kPassageBytes : request.text().size(),
                request.exhaustive() || depth > kRankedCandidates, request.where_size());
  cost.AddScratch(8.0 * sizeof(SearchHit) * depth);
  for (const v1::Condition& condition : request.where())
    cost.AddScratch(2.0 * condition.SpaceUsedLong());
  const double result_bytes = snapshot.collection->record().most_result_bytes();
  if (request.ids_only()) return cost.AddEntries(shown, shown * std::min(result_bytes, 100.0));
  constexpr double kSnippetSeconds = 20e-6;
  constexpr double kSnippetEntries = 8;  // The fields, the highlights and the text.
  cost.AddSeconds(shown * kSnippetSeconds);
  cost.AddEntries(shown * kSnippetEntries, shown * result_bytes);
}

// The results of a page, among the `found` best; a search looks for one more than the page needs.
template <typename Found>
std::span<const Found> PageAmong(const std::vector<Found>& found,
                                 const v1::SearchDocumentsRequest& request, size_t end,
                                 v1::SearchDocumentsResponse& response) {
  if (found.size() > end && end < limits::kNeighbors) response.set_next_offset(end);
  end = std::min(end, found.size());
  return std::span(found).first(end).subspan(std::min<size_t>(request.offset(), end));
}

Status Describe(const Collection& collection, const TextQuery& query, Analyzer& analyzer,
                const SearchHit& hit, v1::ScoredDocument& document) {
  FIRTH_ASSIGN_OR_RETURN(*document.mutable_fields(), FieldsOf(collection[hit.ref]));
  Snippet snippet = SnippetOf(collection, query, analyzer, hit);
  document.set_snippet(std::move(snippet.text));
  for (const auto& [start, end] : snippet.highlights) {
    v1::TextRange& range = *document.add_highlights();
    range.set_start(start);
    range.set_end(end);
  }
  return OkStatus();
}

void Explain(const Score& score, v1::ScoreParts& parts) {
  parts.set_keywords(score.keywords);
  parts.set_meaning(score.meaning);
  parts.set_feedback(score.feedback);
  parts.set_title(score.title);
}

Status SearchCollection(Call& call, const v1::SearchDocumentsRequest& request, size_t end,
                        v1::SearchDocumentsResponse& response) {
  const Collection& collection = *call.snapshot().collection;
  SearchScope scope{.mode = request.mode(), .exhaustive = request.exhaustive()};
  FIRTH_ASSIGN_OR_RETURN(scope.where, TestsOf(call.snapshot(), request.where()));
  Analyzer analyzer(collection.language());
  TextQuery query;
  if (request.has_document()) {
    const std::optional<DocumentRef> ref = collection.Find(request.document());
    if (!ref) return NoSuchDocument(call.snapshot(), request.document());
    query = QueryLike(collection, analyzer, *ref);
    scope.excluded = {*ref};
  } else {
    FIRTH_ASSIGN_OR_RETURN(query, ParseText(call, analyzer, request.text(), {request.verbatim()},
                                            *response.mutable_coverage()));
    response.set_corrected_text(query.corrected);
  }
  std::vector<SearchHit> hits = Search(collection, query, std::move(scope), end + 1);
  std::erase_if(hits,
                [&](const SearchHit& hit) { return hit.score.total() < MinScoreOf(request); });
  call.CountSearch(hits.empty());
  for (const SearchHit& hit : PageAmong(hits, request, end, response)) {
    v1::ScoredDocument& document = *response.add_documents();
    document.mutable_id()->assign(
        collection.segment(hit.ref.segment).documents.id(hit.ref.document));
    document.set_score(hit.score.total());
    if (request.explain()) Explain(hit.score, *document.mutable_parts());
    if (request.ids_only()) continue;
    FIRTH_RETURN_IF_ERROR(Describe(collection, query, analyzer, hit, document));
  }
  return OkStatus();
}

}  // namespace

Status Estimate(Cost& cost, const v1::SearchDocumentsRequest& request) {
  FIRTH_RETURN_IF_ERROR(CheckRequest(cost.snapshot(), request));
  AddCost(cost, request);
  return OkStatus();
}

Status Respond(Call& call, const v1::SearchDocumentsRequest& request,
               v1::SearchDocumentsResponse& response) {
  const Snapshot& snapshot = call.snapshot();
  const size_t end = request.offset() + PageSize(request, snapshot);
  if (snapshot.collection) return SearchCollection(call, request, end, response);
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Hit> hits,
                         SearchByFoldingIn(call, request, end + 1, *response.mutable_coverage()));
  for (const Hit& hit : PageAmong(hits, request, end, response)) {
    v1::ScoredDocument& document = *response.add_documents();
    document.mutable_id()->assign(snapshot.space->documents.ids[hit.row]);
    document.set_score(hit.score);
    if (request.explain()) document.mutable_parts()->set_meaning(hit.score);
  }
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::BatchSearchDocumentsRequest& batch) {
  FIRTH_RETURN_IF_ERROR(CheckKeepsDocuments(cost.snapshot()));
  size_t results = 0;
  FIRTH_RETURN_IF_ERROR(EstimateItems(cost, batch, [&](const v1::SearchDocumentsRequest& request) {
    if (!CheckRequest(cost.snapshot(), request).ok()) return;
    results += PageSize(request, cost.snapshot());
    AddCost(cost, request);
  }));
  return limits::Check("the results of a batch", results, limits::kResults);
}

Status Respond(Call& call, const v1::BatchSearchDocumentsRequest& batch,
               v1::BatchSearchDocumentsResponse& results) {
  return ForEachItem(call, batch, results, [&](const auto& request, auto& response) {
    FIRTH_RETURN_IF_ERROR(CheckRequest(call.snapshot(), request));
    return Respond(call, request, response);
  });
}

}  // namespace firth
