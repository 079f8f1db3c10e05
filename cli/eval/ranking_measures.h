#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/eval/judged_queries.h"

namespace firth {

struct RankedDocument {
  std::string id;
  float score;  // As trec_eval holds it.
};

// trec_eval's ndcg_cut_10, recall_100 and recip_rank. Each is 0 if no document is relevant.
struct RankingMeasures {
  static constexpr size_t kNdcgDepth = 10;
  static constexpr size_t kRecallDepth = 100;

  double ndcg = 0;
  double recall = 0;
  double reciprocal_rank = 0;
};

// As trec_eval does, it orders the documents by score, and those that tie by id, last first.
RankingMeasures MeasureRanking(std::vector<RankedDocument> ranking, const Grades& grades);

}  // namespace firth
