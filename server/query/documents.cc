// SearchDocuments.
#include "lib/space/term_weights.h"
#include "lib/text/utf8.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

// The text as one more column of the weighted matrix and then, under SVD, times U (Deerwester et
// al. 1990). The words' stored vectors are U times the singular values to a power.
std::vector<float> FoldIn(const Snapshot& snapshot, std::vector<Term> terms) {
  const Space& space = *snapshot.space;
  const v1::TrainingOptions& options = space.record.options();
  for (Term& term : terms)
    term.weight = LocalWeight(options.weighting(), term.weight) *
                  space.documents.term_weights[term.row.value_or(0)];
  if (space.vectors.sparse()) {
    std::vector<float> column(space.vocabulary.size());
    for (const Term& term : terms) column[term.row.value_or(0)] += term.weight;
    return column;
  }
  std::vector<float> folded = snapshot.scorer().Sum(terms).values;
  std::ranges::transform(folded, SingularPowers(space.record, -options.singular_exponent()),
                         folded.begin(), std::multiplies());
  return folded;
}

}  // namespace

Status Estimate(Cost& cost, const v1::SearchDocumentsRequest& request) {
  const size_t k = std::clamp<size_t>(request.k(), 10, limits::kNeighbors);
  cost.AddText(request.text());
  cost.AddScans(cost.snapshot().documents.scorer(), 1, k);
  cost.AddEntries(k);
  return OkStatus();
}

Status Respond(Call& call, const v1::SearchDocumentsRequest& request,
               v1::SearchDocumentsResponse& response) {
  const Snapshot& snapshot = call.snapshot();
  const Lexicon& ids = snapshot.space->documents.ids;
  if (ids.size() == 0) {
    return Error(StatusCode::kFailedPrecondition,
                 "{} keeps no documents: train with --model lsa, or --model count --matrix "
                 "term-document --weighting tfidf",
                 snapshot.ref.ToString());
  }
  if (request.query_case() == v1::SearchDocumentsRequest::QUERY_NOT_SET)
    return Invalid("the query has no text or document");
  Query query{.k = std::min<size_t>(request.k() == 0 ? 10 : request.k(), ids.size()),
              .min_score = request.has_min_score() ? request.min_score() : 1e-9};
  FIRTH_RETURN_IF_ERROR(limits::Check("k", query.k, limits::kNeighbors));
  if (std::isnan(query.min_score)) return Invalid("min_score must be a number");
  if (request.has_document()) {
    const std::optional<WordId> document = ids.Find(request.document());
    if (!document)
      return Error(StatusCode::kNotFound, "{} has no document {}", snapshot.ref.ToString(),
                   Quoted(request.document()));
    query.terms = {{.row = document}};
    query.excluded = {*document};
  } else {
    FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms,
                           TermsOf(call, request.text(), *response.mutable_coverage()));
    query.terms = {{.values = FoldIn(snapshot, std::move(terms))}};
  }
  if (snapshot.documents.scorer().Sum(query.terms).length == 0) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const Answer answer, call.SearchDocuments(query));
  for (const Hit& hit : answer.hits) {
    v1::ScoredDocument& document = *response.add_documents();
    document.mutable_id()->assign(ids[hit.row]);
    document.set_score(hit.score);
  }
  return OkStatus();
}

}  // namespace firth
