// Scores a space's document search on judged queries, through the service.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/eval/ranking_measures.h"
#include "firth/client.h"
#include "firth/v1/evaluation.pb.h"

namespace firth {

// Each query's best documents, in the order of the queries. Nothing where the search failed.
using Rankings = std::vector<std::optional<std::vector<RankedDocument>>>;

struct RetrievalRun {
  std::string space;  // NAME@VERSION.
  Rankings rankings;
  std::optional<Rankings> by_keywords;  // If the space can rank by keywords alone.
};

StatusOr<RetrievalRun> RunQueries(const Client& client, const std::string& space,
                                  const JudgedQueries& judged);

// The mean of each measure over all the queries. One that found nothing counts as 0.
std::vector<v1::Score> ScoreRun(const RetrievalRun& run, const JudgedQueries& judged);

// If the run found documents but none that any query has judged, an error with an id of each kind:
// the space must have been given other ids.
Status CheckDocumentIds(const RetrievalRun& run, const JudgedQueries& judged);

// The lines that trec_eval reads: QUERY Q0 DOCUMENT RANK SCORE SPACE.
StatusOr<std::string> TrecRunText(const RetrievalRun& run, const JudgedQueries& judged);

}  // namespace firth
