// Embed, TextSimilarity and RankTexts.
#include <algorithm>
#include <cmath>

#include "lib/text/utf8.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

// NOT_FOUND if no word of the text has a direction.
StatusOr<Probe> EmbedText(Call& call, const std::string& text, v1::Coverage& coverage) {
  FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms, TermsOf(call, text, coverage));
  Probe probe = EmbedTerms(call.snapshot(), std::move(terms));
  if (probe.length > 0) return probe;
  return Error(StatusCode::kNotFound, "no word of {} is in {}", Quoted(text),
               call.snapshot().ref.ToString());
}

}  // namespace

Status Estimate(Cost& cost, const v1::EmbedRequest& request) {
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the texts of a batch", request.texts_size(), limits::kBatchItems));
  const size_t values = request.texts_size() * cost.scorer().dimension();
  FIRTH_RETURN_IF_ERROR(limits::Check("the values of a reply", values, limits::kValues));
  cost.AddValues(values);
  for (const std::string& text : request.texts()) cost.AddText(text);
  return OkStatus();
}

Status Respond(Call& call, const v1::EmbedRequest& request, v1::EmbedResponse& response) {
  for (const std::string& text : request.texts()) {
    auto& result = *response.add_results();
    const StatusOr<Probe> probe = EmbedText(call, text, *result.mutable_coverage());
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    if (probe.ok()) {
      result.mutable_vector()->mutable_values()->Assign(probe->values.begin(), probe->values.end());
    } else {
      SetError(probe.status(), *result.mutable_error());
    }
  }
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::TextSimilarityRequest& request) {
  cost.AddText(request.a());
  cost.AddText(request.b());
  return OkStatus();
}

Status Respond(Call& call, const v1::TextSimilarityRequest& request,
               v1::TextSimilarityResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const Probe a, EmbedText(call, request.a(), *response.mutable_coverage()));
  FIRTH_ASSIGN_OR_RETURN(const Probe b, EmbedText(call, request.b(), *response.mutable_coverage()));
  response.set_score(Scorer::Score(a, b, v1::METRIC_COSINE));
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::RankTextsRequest& request) {
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the candidates", request.candidates_size(), limits::kBatchItems));
  cost.AddText(request.query());
  for (const std::string& text : request.candidates()) cost.AddText(text);
  return OkStatus();
}

Status Respond(Call& call, const v1::RankTextsRequest& request, v1::RankTextsResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const Probe query,
                         EmbedText(call, request.query(), *response.mutable_coverage()));
  auto& results = *response.mutable_results();
  for (int i = 0; i < request.candidates_size(); ++i) {
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    auto& result = *results.Add();
    result.set_index(i);
    const StatusOr<Probe> probe =
        EmbedText(call, request.candidates(i), *result.mutable_coverage());
    if (probe.ok()) result.set_score(Scorer::Score(query, *probe, v1::METRIC_COSINE));
    if (!probe.ok() && !absl::IsNotFound(probe.status())) return probe.status();
  }
  std::stable_sort(
      results.pointer_begin(), results.pointer_end(), [](const auto* a, const auto* b) {
        return std::pair(a->has_score(), a->score()) > std::pair(b->has_score(), b->score());
      });
  while (request.k() > 0 && static_cast<uint32_t>(results.size()) > request.k())
    results.RemoveLast();
  return OkStatus();
}

}  // namespace firth
