#include "cli/eval/ranking_measures.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

namespace firth {
namespace {

// The sum of gain / log2(1 + rank) (Järvelin and Kekäläinen 2002).
double DiscountedGain(std::span<const int> gains) {
  double sum = 0;
  for (size_t i = 0; i < std::min(gains.size(), RankingMeasures::kNdcgDepth); ++i)
    sum += gains[i] / std::log2(i + 2);
  return sum;
}

}  // namespace

RankingMeasures MeasureRanking(std::vector<RankedDocument> ranking, const Grades& grades) {
  std::vector<int> ideal;
  for (const auto& [document, grade] : grades) {
    if (grade > 0) ideal.push_back(grade);
  }
  if (ideal.empty()) return {};
  std::ranges::sort(ideal, std::greater());
  std::ranges::sort(ranking, std::greater(), [](const RankedDocument& document) {
    return std::tie(document.score, document.id);
  });
  std::vector<int> gains;
  RankingMeasures measures;
  for (const RankedDocument& document : ranking) {
    const auto judged = grades.find(document.id);
    gains.push_back(judged == grades.end() ? 0 : std::max(0, judged->second));
    if (gains.back() == 0) continue;
    if (measures.reciprocal_rank == 0) measures.reciprocal_rank = 1.0 / gains.size();
    measures.recall += gains.size() <= RankingMeasures::kRecallDepth;
  }
  measures.recall /= ideal.size();
  measures.ndcg = DiscountedGain(gains) / DiscountedGain(ideal);
  return measures;
}

}  // namespace firth
