#include "server/index/list_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "lib/base/random.h"
#include "server/index/kmeans.h"

namespace firth {
namespace {

constexpr size_t kShallowK = 10;
// The share of its rounding error that is added to a row's estimate. All of it would be a bound.
constexpr float kLikelyError = 0.5F;

// Rows first, first + step, ... at length 1, without padding.
std::vector<float> UnitRows(const Scorer& scorer, size_t first, size_t end, size_t step) {
  std::vector<float> points;
  points.reserve(CeilDiv(end - first, step) * scorer.dimension());
  for (size_t row = first; row < end; row += step) {
    const double scale = scorer.length(row) > 0 ? 1 / scorer.length(row) : 0;
    for (const float value : (*scorer.vectors().dense())[row]) points.push_back(value * scale);
  }
  return points;
}

// Lists from the nearest on. They are sorted a batch at a time, since most searches need few.
class ListOrder {
 public:
  explicit ListOrder(std::span<const simd::Candidate> centers) : keys_(centers.size()) {
    // Adding 4 makes every estimate positive, and positive floats sort as their bits do.
    std::ranges::transform(centers, keys_.begin(), [](const simd::Candidate& center) {
      return uint64_t{~std::bit_cast<uint32_t>(center.bound + 4)} << 32 | center.row;
    });
  }

  bool empty() const { return next_ == keys_.size(); }

  uint32_t Pop() {
    if (next_ == sorted_) SortMore();
    return keys_[next_++];
  }

 private:
  void SortMore() {
    // The greatest of n stretches' least keys is a cut that about n ln n keys pass.
    const std::span<uint64_t> rest = std::span(keys_).subspan(sorted_);
    const size_t stretches = std::min(rest.size(), std::max<size_t>(12, sorted_ / 4));
    uint64_t cut = 0;
    for (size_t i = 0; i < stretches; ++i) {
      cut = std::max(cut, std::ranges::min(rest.subspan(i * (rest.size() / stretches),
                                                        rest.size() / stretches)));
    }
    size_t passed = 0;
    for (uint64_t& key : rest) {
      if (key <= cut) std::swap(key, rest[passed++]);
    }
    std::ranges::sort(rest.first(passed));
    sorted_ += passed;
  }

  std::vector<uint64_t> keys_;
  size_t next_ = 0;
  size_t sorted_ = 0;
};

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

StatusOr<std::unique_ptr<ListIndex>> ListIndex::Build(const ExactIndex& exact, size_t thread_count,
                                                      const std::function<bool()>& abandoned) {
  const Scorer& scorer = exact.scorer();
  const size_t rows = scorer.rows();
  const KMeansOptions options{.clusters = static_cast<size_t>(4 * std::sqrt(rows)),
                              .metric = v1::METRIC_COSINE,
                              .iterations = 8,
                              .threads = thread_count,
                              .abandoned = abandoned};
  constexpr size_t kPointsPerList = 32;
  const size_t step = std::max<size_t>(1, rows / (kPointsPerList * options.clusters));
  FIRTH_ASSIGN_OR_RETURN(auto centers,
                         FindCenters(UnitRows(scorer, 0, rows, step), scorer.dimension(), options));

  std::vector<FaissId> lists(rows);
  constexpr size_t kBatch = 8192;
  for (size_t first = 0; first < rows; first += kBatch) {
    if (abandoned()) return absl::CancelledError();
    const size_t end = std::min(rows, first + kBatch);
    centers->assign(end - first, UnitRows(scorer, first, end, 1).data(), &lists[first]);
  }
  std::vector<WordId> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](WordId row) { return lists[row]; });
  std::vector<uint32_t> starts(options.clusters + 1);
  for (const FaissId list : lists) ++starts[list + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  std::unique_ptr<ListIndex> index(
      new ListIndex(exact, std::move(centers), std::move(order), std::move(starts), thread_count));
  index->shallow_ = index->Calibrate(kShallowK, abandoned);
  index->deep_ = index->Calibrate(kMostK, abandoned);
  if (abandoned()) return absl::CancelledError();
  return index;
}

ListIndex::ListIndex(const ExactIndex& exact, std::unique_ptr<ExactIndex> centers,
                     std::vector<WordId> order, std::vector<uint32_t> starts, size_t thread_count)
    : SearchIndex(exact.d, v1::METRIC_COSINE, thread_count),
      exact_(exact),
      centers_(std::move(centers)),
      center_codes_(centers_->scorer(), {}, 1),
      order_(std::move(order)),
      starts_(std::move(starts)),
      codes_(exact.scorer(), order_, thread_count),
      likely_errors_(codes_.blocks() * simd::kBlockRows) {
  for (size_t slot = 0; slot < codes_.slots(); ++slot)
    likely_errors_[slot] = kLikelyError * codes_.view().errors[slot];
  ntotal = exact.ntotal;
}

void ListIndex::add(FaissId /*n*/, const float* /*x*/) {
  throw std::logic_error("it is immutable");
}
void ListIndex::reset() { throw std::logic_error("it is immutable"); }

bool ListIndex::Suits(const Scorer& scorer, const Query& query) {
  return query.recall > 0 && query.recall < 1 && scorer.vectors().dense() &&
         scorer.rows() >= kLeastRows && query.metric == v1::METRIC_COSINE && !query.multiply &&
         !query.farthest && !query.among && query.k <= kMostK &&
         query.excluded.size() <= kShallowK && query.row_limit >= scorer.rows() &&
         std::isinf(query.max_score);
}

std::span<simd::Candidate> ListIndex::Estimate(const Codes& codes, size_t first_block,
                                               size_t end_block,
                                               const simd::CodeQuery& query) const {
  thread_local std::vector<simd::Candidate> found;
  found.resize(std::max(found.size(), (end_block - first_block) * simd::kBlockRows));
  simd::CodeBlocks blocks = codes.view();
  if (&codes == &codes_) blocks.errors = likely_errors_.data();
  return {found.data(),
          simd::ScanCodes(blocks, first_block, end_block, {&query, 1}, nullptr, found.data())};
}

Answer ListIndex::SearchWithEffort(const Query& query, double effort) const {
  using Ranked = std::pair<float, uint32_t>;
  Selection selection(exact_.scorer(), query);
  std::vector<uint32_t> weights;
  simd::CodeQuery encoded = center_codes_.Encode(selection, weights);
  encoded.threshold = -HUGE_VALF;
  const auto centers =
      Estimate(center_codes_, 0, center_codes_.blocks(), encoded).first(center_codes_.slots());
  ListOrder lists(centers);

  // The shortlist is longer than k because the codes blur the order near its end. Rows a little
  // below it wait to be compared with the exact scores.
  constexpr float kNearMiss = 0.03F;
  const size_t shortlist = query.k + query.k / 2 + 3 + query.excluded.size();
  std::vector<Ranked> best;  // A heap with the lowest estimate on top.
  std::vector<Ranked> near_misses;
  std::vector<bool> scanned(codes_.blocks());
  encoded = codes_.Encode(selection, weights);
  encoded.threshold = -HUGE_VALF;
  // An easy query finds its neighbours in a few lists and a hard one goes on finding them, so the
  // search stops once `effort` lists in a row have added nothing.
  for (size_t fruitless = 0; fruitless < effort && !lists.empty(); ++fruitless) {
    const uint32_t list = lists.Pop();
    size_t first = starts_[list] / simd::kBlockRows;
    size_t end = CeilDiv(starts_[list + 1], simd::kBlockRows);
    // A block at either end may be shared with a list that was scanned before.
    if (first < end && scanned[first]) ++first;
    if (first < end && scanned[end - 1]) --end;
    if (first >= end) continue;
    scanned[first] = scanned[end - 1] = true;
    for (const simd::Candidate& candidate : Estimate(codes_, first, end, encoded)) {
      if (candidate.row >= order_.size() || candidate.bound < encoded.threshold) continue;
      const bool full = best.size() == shortlist;
      if (full && candidate.bound <= best[0].first) {
        near_misses.emplace_back(candidate.bound, candidate.row);
        continue;
      }
      if (full) {
        std::ranges::pop_heap(best, std::greater());
        near_misses.push_back(best.back());
        best.pop_back();
      }
      best.emplace_back(candidate.bound, candidate.row);
      std::ranges::push_heap(best, std::greater());
      if (full) encoded.threshold = best[0].first - kNearMiss;
      fruitless = -1;
    }
  }
  std::vector<WordId> rows;
  rows.reserve(best.size());
  for (const auto& [estimate, slot] : best) rows.push_back(order_[slot]);
  selection.ScoreAll(rows);
  for (const auto& [estimate, slot] : near_misses) {
    if (estimate >= selection.threshold()) selection.Offer(order_[slot], estimate, -HUGE_VALF);
  }
  return {selection.Finish(), true};
}

std::vector<ListIndex::Measured> ListIndex::Calibrate(
    size_t k, const std::function<bool()>& abandoned) const {
  constexpr size_t kBatch = 100;
  const std::vector<Query> queries =
      CalibrationQueries(exact_.scorer(), k == kShallowK ? 1600 : 300, k);
  std::vector<Measured> curve;
  // Past an eighth of the lists, a shared exact scan is as fast.
  for (double effort = 1; effort < starts_.size() / 8.0; effort = std::ceil(effort * 1.4))
    curve.push_back({effort, 0});
  std::vector<std::array<Tally, 2>> tallies(curve.size());
  for (size_t first = 0; first < queries.size() && !abandoned(); first += kBatch) {
    const std::vector<Answer> truths =
        exact_.Search(std::span<const Query* const>(PointersTo(queries)).subspan(first, kBatch));
    for (size_t i = first; i < first + kBatch; ++i) {
      const double kth = truths[i - first].hits.empty() ? 0 : truths[i - first].hits.back().score;
      double recall = 0;
      for (size_t level = 0; level < curve.size(); ++level) {
        if (recall < 1) {  // More effort never finds less.
          const Answer answer = SearchWithEffort(queries[i], curve[level].effort);
          recall =
              std::ranges::count_if(answer.hits, [&](const Hit& hit) { return hit.score >= kth; }) /
              static_cast<double>(k);
        }
        tallies[level][i % 2].Add(recall);
      }
    }
  }
  for (size_t level = 0; level < curve.size(); ++level) {
    curve[level].recall = std::min(tallies[level][0].LowerBound(), tallies[level][1].LowerBound());
  }
  return curve;
}

double ListIndex::EffortFor(const Query& query) const {
  const std::vector<Measured>& curve = query.k <= kShallowK ? shallow_ : deep_;
  const auto enough = std::ranges::find_if(
      curve, [&](const Measured& point) { return point.recall >= query.recall; });
  return enough == curve.end() ? 0 : enough->effort;
}

std::vector<Answer> ListIndex::Search(std::span<const Query* const> queries) const {
  std::vector<Answer> answers;
  answers.reserve(queries.size());
  for (const Query* query : queries) {
    const double effort = query->recall > 0 ? EffortFor(*query) : 0;
    answers.push_back(effort > 0 ? SearchWithEffort(*query, effort)
                                 : exact_.Search({&query, 1})[0]);
  }
  return answers;
}

}  // namespace firth
