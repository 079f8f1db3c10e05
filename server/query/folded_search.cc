#include "server/query/folded_search.h"

#include <algorithm>
#include <functional>

#include "lib/simd/vector_ops.h"
#include "lib/space/rotation.h"
#include "lib/space/term_weights.h"
#include "server/query/document_queries.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

// BM25 is the sum of a document's cells for the query's words, and those have the idf already.
bool IsSummed(const Space& space) {
  return space.record.options().weighting() == v1::WEIGHTING_BM25 && space.vectors.is_sparse();
}

// The text as one more column of the weighted matrix and then, under SVD, times U (Deerwester et
// al. 1990). The words' stored vectors are U times the singular values to a power.
StatusOr<std::vector<float>> FoldIn(const Snapshot& snapshot, std::vector<Term> terms) {
  const Space& space = *snapshot.space;
  const v1::TrainingOptions& options = space.record.options();
  for (Term& term : terms) {
    term.weight = LocalWeight(options.weighting(), term.weight);
    if (!IsSummed(space)) term.weight *= space.documents.term_weights[term.row.value_or(0)];
  }
  if (space.vectors.is_sparse()) {
    std::vector<float> column(space.vocabulary.size());
    for (const Term& term : terms) column[term.row.value_or(0)] += term.weight;
    return column;
  }
  std::vector<float> folded = snapshot.scorer().Sum(terms).values;
  const std::vector<double> powers = SingularPowers(space.record, -options.singular_exponent());
  FIRTH_ASSIGN_OR_RETURN(const std::optional<QuantizedMatrix> rotation, RotationOf(space));
  if (!rotation) {
    std::ranges::transform(folded, powers, folded.begin(), std::multiplies());
    return folded;
  }
  // The singular directions are the rows of the rotation.
  std::vector<float> scaled(folded.size());
  for (size_t axis = 0; axis < powers.size(); ++axis) {
    const std::vector<float> direction = (*rotation)[axis];
    simd::AddScaled(powers[axis] * simd::Dot(folded, direction), direction, scaled);
  }
  return scaled;
}

}  // namespace

StatusOr<std::vector<Hit>> SearchByFoldingIn(Call& call, const v1::SearchDocumentsRequest& request,
                                             size_t count, v1::Coverage& coverage) {
  const Snapshot& snapshot = call.snapshot();
  const Lexicon& ids = snapshot.space->documents.ids;
  Query query{.k = std::min(count, ids.size()), .min_score = MinScoreOf(request)};
  if (request.has_document()) {
    const std::optional<WordId> document = ids.Find(request.document());
    if (!document) return NoSuchDocument(snapshot, request.document());
    query.terms = {{.row = document}};
    query.excluded = {*document};
  } else {
    FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms, TermsOf(call, request.text(), coverage));
    FIRTH_ASSIGN_OR_RETURN(query.terms.emplace_back().values, FoldIn(snapshot, std::move(terms)));
    if (IsSummed(*snapshot.space)) query.metric = v1::METRIC_DOT;
  }
  if (snapshot.documents.scorer().Sum(query.terms).length == 0) {
    call.CountSearch(/*empty=*/true);
    return std::vector<Hit>();
  }
  FIRTH_ASSIGN_OR_RETURN(Answer answer, call.SearchDocuments(query));
  return std::move(answer.hits);
}

}  // namespace firth
