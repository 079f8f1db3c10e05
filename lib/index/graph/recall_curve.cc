#include "lib/index/graph/recall_curve.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/base/random.h"

namespace firth {
namespace {

struct Tally {
  void Add(double value) {
    ++count;
    sum += value;
    squares += value * value;
  }

  // The mean less one standard error.
  double LowerBound() const {
    const double mean = sum / count;
    return mean - std::sqrt(std::max(0.0, squares / count - mean * mean) / count);
  }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

// Half are stored words and half are shaped like analogies.
std::vector<Query> CalibrationQueries(const Scorer& scorer, size_t count, size_t k) {
  Random random(k);
  std::vector<Query> queries(count, {.k = k});
  for (size_t i = 0; i < count; ++i) {
    for (const double sign : {1, 1, -1}) {
      const WordId row = random.Below(scorer.rows());
      queries[i].terms.push_back(
          {.row = row, .weight = scorer.length(row) > 0 ? sign / scorer.length(row) : 0});
      queries[i].excluded.push_back(row);
      if (i % 2 == 0) break;
    }
    std::ranges::sort(queries[i].excluded);
  }
  return queries;
}

}  // namespace

RecallCurve::RecallCurve(const ExactIndex& exact, size_t k, size_t query_count, Search search,
                         const std::function<bool()>& abandoned) {
  constexpr size_t kBatch = 100;
  // A row that a walk meets costs about this many of a scan that queries share.
  constexpr size_t kCostOfRow = 6;
  constexpr double kMostEffort = 100;
  const std::vector<Query> queries = CalibrationQueries(exact.scorer(), query_count, k);
  const std::vector<const Query*> pointers = PointersTo(queries);
  std::vector<double> kth_scores;
  for (size_t first = 0; first < query_count; first += kBatch) {
    if (abandoned()) return;
    for (const Answer& truth :
         exact.Search(std::span(pointers).subspan(first, std::min(kBatch, query_count - first))))
      kth_scores.push_back(truth.hits.empty() ? 0 : truth.hits.back().score);
  }
  std::vector<double> recalls(query_count);
  for (double effort = 2; effort < kMostEffort && !abandoned(); effort = std::ceil(1.15 * effort)) {
    std::array<Tally, 2> tallies;
    size_t rows_met = 0;
    for (size_t i = 0; i < query_count; ++i) {
      // More effort hardly ever finds less, but the first batch must show what it costs.
      if (i < kBatch || recalls[i] < 1) {
        const Trial trial = search(queries[i], effort);
        if (i < kBatch) rows_met += trial.rows_met;
        if (rows_met * kCostOfRow > kBatch * exact.scorer().rows()) return;
        const auto is_true = [&](const Hit& hit) { return hit.score >= kth_scores[i]; };
        recalls[i] = 1.0 * std::ranges::count_if(trial.answer.hits, is_true) / k;
      }
      tallies[i % 2].Add(recalls[i]);
    }
    points_.push_back({effort, std::min(tallies[0].LowerBound(), tallies[1].LowerBound())});
  }
}

double RecallCurve::EffortFor(double recall) const {
  const auto enough =
      std::ranges::find_if(points_, [&](const Point& point) { return point.recall >= recall; });
  return enough == points_.end() ? 0 : enough->effort;
}

}  // namespace firth
