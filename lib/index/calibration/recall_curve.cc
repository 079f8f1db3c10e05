#include "lib/index/calibration/recall_curve.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "lib/base/parallel.h"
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
std::vector<Query> CalibrationQueries(const Scorer& scorer, v1::Metric metric, size_t count,
                                      size_t k) {
  Random random(k);
  std::vector<Query> queries(count, {.metric = metric, .k = k});
  for (size_t i = 0; i < count; ++i) {
    for (const double sign : {1, 1, -1}) {
      const WordId row = random.Below(scorer.rows());
      const double length = metric == v1::METRIC_COSINE ? scorer.length(row) : 1;
      queries[i].terms.push_back({.row = row, .weight = length > 0 ? sign / length : 0});
      queries[i].excluded.push_back(row);
      if (i % 2 == 0) break;
    }
    std::ranges::sort(queries[i].excluded);
  }
  return queries;
}

// A row that ties with the last true one is as good.
double RecallOf(const std::vector<Hit>& found, const std::vector<Hit>& truth, v1::Metric metric) {
  if (truth.empty()) return 1;
  const auto is_true = [&](const Hit& hit) {
    return NearSign(metric) * (hit.score - truth.back().score) >= 0;
  };
  return 1.0 * std::ranges::count_if(found, is_true) / truth.size();
}

}  // namespace

RecallCurve RecallCurve::Measure(const ExactIndex& exact, const Candidates& candidates,
                                 const Options& options) {
  constexpr size_t kBatch = 100;
  const size_t count = options.queries;
  const std::vector<Query> queries =
      CalibrationQueries(exact.scorer(), options.metric, count, options.k);
  const std::vector<const Query*> pointers = PointersTo(queries);
  std::vector<std::vector<Hit>> truths(count);
  ParallelFor(options.threads, count, kBatch, [&](size_t begin, size_t end) {
    if (options.abandoned()) return;
    for (Answer& truth : exact.Search(std::span(pointers).subspan(begin, end - begin)))
      truths[begin++] = std::move(truth.hits);
  });

  std::vector<double> recalls(count);
  // Tries queries [first, last), and returns how many rows that met.
  const auto trial = [&](size_t first, size_t last, double effort) {
    std::atomic<size_t> rows_met = 0;
    ParallelFor(options.threads, last - first, 10, [&](size_t begin, size_t end) {
      for (size_t i = first + begin; i < first + end; ++i) {
        // More effort hardly ever finds less, but the first batch must show what it costs.
        if (i >= kBatch && recalls[i] == 1) continue;
        Selection selection(exact.scorer(), queries[i]);
        rows_met += candidates.Offer(selection, effort);
        recalls[i] = RecallOf(selection.Finish(), truths[i], options.metric);
      }
    });
    return rows_met.load();
  };
  RecallCurve curve;
  const Candidates::Efforts efforts = candidates.efforts();
  for (double effort = efforts.least;
       effort < efforts.most && curve.best_recall() < 1 && !options.abandoned();
       effort = std::ceil(efforts.growth * effort)) {
    if (trial(0, kBatch, effort) > kBatch * efforts.most_rows_met) break;
    trial(kBatch, count, effort);
    std::array<Tally, 2> tallies;
    for (size_t i = 0; i < count; ++i) tallies[i % 2].Add(recalls[i]);
    curve.points.push_back({effort, std::min(tallies[0].LowerBound(), tallies[1].LowerBound())});
  }
  return curve;
}

double RecallCurve::best_recall() const {
  return points.empty() ? 0 : std::ranges::max(points, {}, &Point::recall).recall;
}

double RecallCurve::EffortFor(double recall) const {
  const auto enough =
      std::ranges::find_if(points, [&](const Point& point) { return point.recall >= recall; });
  return enough == points.end() ? 0 : enough->effort;
}

}  // namespace firth
