#include "cli/eval/retrieval.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "cli/eval/batches.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

StatusOr<Rankings> SearchAll(const Client& client, const std::string& space,
                             const v1::SearchDocumentsRequest& shared,
                             const JudgedQueries& judged) {
  Rankings rankings(judged.queries.size());
  FIRTH_RETURN_IF_ERROR(AskInBatches(
      client, &Client::Stub::BatchSearchDocuments, space, rankings.size(),
      [&](size_t i, v1::SearchDocumentsRequest& request) {
        request = shared;
        request.set_text(judged.queries[i].text);
      },
      [&](size_t i, const v1::SearchDocumentsResponse& response) {
        std::vector<RankedDocument>& ranking = rankings[i].emplace();
        for (const v1::ScoredDocument& document : response.documents())
          ranking.push_back({document.id(), static_cast<float>(document.score())});
      }));
  return rankings;
}

RankingMeasures MeanMeasures(const Rankings& rankings, const JudgedQueries& judged) {
  RankingMeasures mean;
  for (size_t i = 0; i < rankings.size(); ++i) {
    const RankingMeasures one = MeasureRanking(rankings[i].value_or(std::vector<RankedDocument>()),
                                               judged.queries[i].grades);
    mean.ndcg += one.ndcg / rankings.size();
    mean.recall += one.recall / rankings.size();
    mean.reciprocal_rank += one.reciprocal_rank / rankings.size();
  }
  return mean;
}

}  // namespace

StatusOr<RetrievalRun> RunQueries(const Client& client, const std::string& space,
                                  const JudgedQueries& judged) {
  // Two single searches tell the version, and whether it has documents and a keyword index.
  v1::SearchDocumentsRequest request;
  request.set_space(space);
  request.set_text("a");
  FIRTH_ASSIGN_OR_RETURN(const auto trial, client.Call(&Client::Stub::SearchDocuments, request));
  RetrievalRun run{.space = Pinned(trial.space())};
  request.set_space(run.space);
  request.set_mode(v1::SEARCH_MODE_KEYWORDS);
  Status keywords = client.Call(&Client::Stub::SearchDocuments, request).status();
  if (!keywords.ok() && !absl::IsFailedPrecondition(keywords)) return keywords;

  v1::SearchDocumentsRequest shared;
  shared.set_k(RankingMeasures::kRecallDepth);
  shared.set_ids_only(keywords.ok());
  FIRTH_ASSIGN_OR_RETURN(run.rankings, SearchAll(client, run.space, shared, judged));
  if (keywords.ok()) {
    shared.set_mode(v1::SEARCH_MODE_KEYWORDS);
    FIRTH_ASSIGN_OR_RETURN(run.by_keywords, SearchAll(client, run.space, shared, judged));
  }
  return run;
}

std::vector<v1::Score> ScoreRun(const RetrievalRun& run, const JudgedQueries& judged) {
  v1::Score blank;
  blank.set_space(run.space);
  blank.set_set(EscapeInvalidUtf8(judged.name));
  blank.set_asked(run.rankings.size());
  blank.set_answered(std::ranges::count_if(
      run.rankings, [](const auto& ranking) { return ranking && !ranking->empty(); }));
  blank.set_skipped(blank.asked() - blank.answered());
  const RankingMeasures own = MeanMeasures(run.rankings, judged);
  const RankingMeasures keywords = MeanMeasures(run.by_keywords.value_or(Rankings()), judged);
  std::vector<v1::Score> scores;
  const auto add = [&](std::string name, double RankingMeasures::* measure) {
    v1::Score& score = scores.emplace_back(blank);
    score.set_measure(std::move(name));
    score.set_value(own.*measure);
    if (run.by_keywords) score.set_keywords_value(keywords.*measure);
  };
  add(fmt::format("ndcg@{}", RankingMeasures::kNdcgDepth), &RankingMeasures::ndcg);
  add(fmt::format("recall@{}", RankingMeasures::kRecallDepth), &RankingMeasures::recall);
  add("mrr", &RankingMeasures::reciprocal_rank);
  return scores;
}

Status CheckDocumentIds(const RetrievalRun& run, const JudgedQueries& judged) {
  std::set<std::string_view> ids;
  for (const JudgedQuery& query : judged.queries) {
    for (const auto& [id, grade] : query.grades) ids.insert(id);
  }
  const RankedDocument* found = nullptr;
  for (const auto& ranking : run.rankings) {
    if (!ranking) continue;
    for (const RankedDocument& document : *ranking) {
      if (ids.contains(document.id)) return OkStatus();
      if (found == nullptr) found = &document;
    }
  }
  if (found == nullptr) return OkStatus();
  return Invalid(
      "{} found no document that {} judges: its ids are like {} and theirs like {}, so "
      "check --id-field",
      run.space, judged.name, Quoted(found->id), Quoted(*ids.begin()));
}

StatusOr<std::string> TrecRunText(const RetrievalRun& run, const JudgedQueries& judged) {
  std::string text;
  for (size_t i = 0; i < run.rankings.size(); ++i) {
    const std::string& query = judged.queries[i].id;
    size_t rank = 0;
    for (const auto& [id, score] : run.rankings[i].value_or(std::vector<RankedDocument>())) {
      for (const std::string_view name : {std::string_view(query), std::string_view(id)}) {
        if (std::ranges::any_of(name, IsAsciiSpace))
          return Invalid("a TREC run cannot hold the id {}, which has a space", Quoted(name));
      }
      fmt::format_to(std::back_inserter(text), "{} Q0 {} {} {} {}\n", query, id, ++rank, score,
                     run.space);
    }
  }
  return text;
}

}  // namespace firth
