// Embed, TextSimilarity and RankTexts.
#include <algorithm>
#include <cmath>

#include "lib/search/candidate_texts.h"
#include "lib/text/utf8.h"
#include "server/query/document_queries.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

Status NoKnownWord(const Call& call, const std::string& text) {
  return Error(StatusCode::kNotFound, "no word of {} is in {}", Quoted(text),
               call.snapshot().ref.ToString());
}

// Gives texts their vectors, as the space's documents got theirs if it is a search space.
class TextEmbedder {
 public:
  explicit TextEmbedder(Call& call) : call_(call) {
    if (const auto& collection = call.snapshot().collection)
      encoder_.emplace(collection->model(), collection->language());
  }

  // NOT_FOUND if no word of the text has a direction.
  StatusOr<Probe> Embed(const std::string& text, v1::Coverage& coverage) {
    Probe probe;
    if (encoder_) {
      FIRTH_RETURN_IF_ERROR(limits::CheckText(text));
      WordCoverage found;
      probe = Probe(encoder_->Embed(text, found));
      AddCoverage(call_, found, coverage);
    } else {
      FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms, TermsOf(call_, text, coverage));
      probe = EmbedTerms(call_.snapshot(), std::move(terms));
    }
    if (probe.length > 0) return probe;
    return NoKnownWord(call_, text);
  }

 private:
  Call& call_;
  std::optional<TextEncoder> encoder_;
};

Status ScoreByCosine(Call& call, const v1::RankTextsRequest& request,
                     v1::RankTextsResponse& response) {
  TextEmbedder embedder(call);
  FIRTH_ASSIGN_OR_RETURN(const Probe query,
                         embedder.Embed(request.query(), *response.mutable_coverage()));
  for (auto& result : *response.mutable_results()) {
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    const StatusOr<Probe> probe =
        embedder.Embed(request.candidates(result.index()), *result.mutable_coverage());
    if (probe.ok()) result.set_score(Scorer::Score(query, *probe, v1::METRIC_COSINE));
    if (!probe.ok() && !absl::IsNotFound(probe.status())) return probe.status();
  }
  return OkStatus();
}

Status ScoreAsDocuments(Call& call, const v1::RankTextsRequest& request,
                        v1::RankTextsResponse& response) {
  const Collection& collection = *call.snapshot().collection;
  CandidateTexts texts(collection);
  for (auto& result : *response.mutable_results()) {
    const std::string& text = request.candidates(result.index());
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    FIRTH_RETURN_IF_ERROR(limits::CheckText(text));
    texts.Add(text);
    AddCoverage(call, texts.CoverageOf(result.index()), *result.mutable_coverage());
  }
  Analyzer analyzer(collection.language());
  FIRTH_ASSIGN_OR_RETURN(const TextQuery query,
                         ParseText(call, analyzer, request.query(), {.other_stems = &texts.stems()},
                                   *response.mutable_coverage()));
  if (query.terms.empty()) return NoKnownWord(call, request.query());
  const std::vector<std::optional<double>> scores = texts.Rank(query);
  for (auto& result : *response.mutable_results()) {
    if (const std::optional<double> score = scores[result.index()]) result.set_score(*score);
  }
  return OkStatus();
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
  TextEmbedder embedder(call);
  for (const std::string& text : request.texts()) {
    auto& result = *response.add_results();
    const StatusOr<Probe> probe = embedder.Embed(text, *result.mutable_coverage());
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
  TextEmbedder embedder(call);
  FIRTH_ASSIGN_OR_RETURN(const Probe a, embedder.Embed(request.a(), *response.mutable_coverage()));
  FIRTH_ASSIGN_OR_RETURN(const Probe b, embedder.Embed(request.b(), *response.mutable_coverage()));
  response.set_score(Scorer::Score(a, b, v1::METRIC_COSINE));
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::RankTextsRequest& request) {
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the candidates", request.candidates_size(), limits::kBatchItems));
  cost.AddText(request.query());
  for (const std::string& text : request.candidates()) cost.AddText(text);
  if (cost.snapshot().collection) {
    // All the candidates are held at once, and a token may take as little as two bytes.
    AddRankingCost(cost, request.query().size(), request.candidates_size(),
                   request.ByteSizeLong() / 2.0);
  }
  return OkStatus();
}

Status Respond(Call& call, const v1::RankTextsRequest& request, v1::RankTextsResponse& response) {
  auto& results = *response.mutable_results();
  for (int i = 0; i < request.candidates_size(); ++i) results.Add()->set_index(i);
  FIRTH_RETURN_IF_ERROR(call.snapshot().collection ? ScoreAsDocuments(call, request, response)
                                                   : ScoreByCosine(call, request, response));
  std::stable_sort(
      results.pointer_begin(), results.pointer_end(), [](const auto* a, const auto* b) {
        return std::pair(a->has_score(), a->score()) > std::pair(b->has_score(), b->score());
      });
  while (request.k() > 0 && static_cast<uint32_t>(results.size()) > request.k())
    results.RemoveLast();
  return OkStatus();
}

}  // namespace firth
