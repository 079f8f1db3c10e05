#include "server/index/codes.h"

#include <algorithm>
#include <cmath>

namespace firth {
namespace {

enum Statistic : uint8_t { kMean, kSpread, kInverseSpread, kStatistics };

// Covers the rounding of the bound itself, which is computed in float.
constexpr float kFloatSlack = 2e-5F;

}  // namespace

// Word vectors share a large common part and have a few loud components. Taking out the first and
// evening out the second lowers the error by a quarter.
void Codes::Calibrate(const Scorer& scorer) {
  constexpr size_t kSample = 2048;
  const Matrix& matrix = *scorer.vectors().dense();
  std::vector<double> sums(dimension_);
  std::vector<double> squares(dimension_);
  double count = 1e-9;
  for (size_t row = 0; row < matrix.rows(); row += CeilDiv(matrix.rows(), kSample)) {
    if (scorer.length(row) == 0) continue;
    ++count;
    const double scale = 1 / scorer.length(row);
    for (size_t j = 0; j < dimension_; ++j) {
      const double value = matrix[row][j] * scale;
      sums[j] += value;
      squares[j] += value * value;
    }
  }
  for (size_t j = 0; j < dimension_; ++j) {
    const double mean = sums[j] / count;
    const double spread = std::sqrt(std::max(squares[j] / count - mean * mean, 1e-4 / dimension_));
    statistics_[kMean][j] = mean;
    statistics_[kSpread][j] = spread;
    statistics_[kInverseSpread][j] = 1 / spread;
  }
}

Codes::Codes(const Scorer& scorer, std::span<const WordId> order, size_t threads)
    : dimension_(scorer.dimension()),
      slots_(order.empty() ? scorer.rows() : order.size()),
      statistics_(kStatistics, dimension_),
      codes_(blocks() * simd::BlockBytes(dimension_)),
      steps_(blocks() * simd::kBlockRows),
      errors_(steps_.size()),
      lengths_(steps_.size()) {
  Calibrate(scorer);
  constexpr size_t kGrain = 512 * simd::kBlockRows;
  std::vector<float> longest(CeilDiv(slots_, kGrain) + 1);
  ParallelFor(threads, slots_, kGrain, [&](size_t begin, size_t end) {
    Matrix scratch(1, dimension_);
    const simd::Quantizer quantizer{statistics_.data(kMean), statistics_.data(kSpread),
                                    statistics_.data(kInverseSpread), scratch.data(), dimension_};
    float longest_here = 0;
    for (size_t slot = begin; slot < end; ++slot) {
      if (slot + 2 < end) scorer.Prefetch(order.empty() ? slot + 2 : order[slot + 2]);
      const WordId row = order.empty() ? slot : order[slot];
      const double length = scorer.length(row);
      const bool scalable = scorer.scalable(row);
      const simd::EncodedRow encoded = simd::EncodeRow(
          quantizer, scorer.vectors().dense()->data(row), scalable ? 1 / length : 0,
          slot % simd::kBlockRows, &codes_[slot / simd::kBlockRows * simd::BlockBytes(dimension_)]);
      steps_[slot] = encoded.step;
      errors_[slot] = scalable || length == 0 ? encoded.error + kFloatSlack : HUGE_VALF;
      lengths_[slot] = length;
      longest_here = std::max(longest_here, encoded.code_length);
    }
    longest[begin / kGrain] = longest_here;
  });
  longest_code_ = std::ranges::max(longest);
}

simd::CodeQuery Codes::Encode(const Selection& selection, std::vector<uint32_t>& weights) const {
  std::vector<float> scaled(4 * simd::CodeGroups(dimension_));
  double base = 0;
  float squares = 0;
  float largest = 1e-30F;
  const double to_unit = selection.probe_scale();
  for (size_t j = 0; j < dimension_; ++j) {
    const float unit = selection.probe().values[j] * to_unit;
    base += unit * statistics_[kMean][j];
    scaled[j] = unit * statistics_[kSpread][j];
    squares += scaled[j] * scaled[j];
    largest = std::max(largest, std::abs(scaled[j]));
  }
  // The finest step with which no row's sum can leave 16 bits: |codes - 8| |weights| < 2^15.
  // Rounding lengthens the weights, so the first try may have to be made coarser.
  const float most_length = 32'700 / (longest_code_ + 0.5F * std::sqrt(scaled.size()));
  weights.resize(scaled.size() / 2);
  for (float step = std::max(largest / 127, 1.01F * std::sqrt(squares) / most_length);;
       step *= 1.05F) {
    int sum = 0;
    int length_squared = 0;
    float miss_squared = 0;
    for (size_t pair = 0; pair < weights.size(); ++pair) {
      uint32_t bytes = 0;
      for (size_t j = 2 * pair; j < 2 * pair + 2; ++j) {
        const int weight = static_cast<int>(scaled[j] / step + 128.5F) - 128;
        sum += weight;
        length_squared += weight * weight;
        miss_squared += (scaled[j] - step * weight) * (scaled[j] - step * weight);
        bytes |= static_cast<uint32_t>(weight & 0xFF) << (j % 2 * 8);
      }
      weights[pair] = bytes * 0x10001;
    }
    if (length_squared > most_length * most_length) continue;
    return {.weights = weights.data(),
            .start = static_cast<int16_t>(-8 * sum),
            .uses_lengths = selection.query().metric != v1::METRIC_COSINE,
            .slope = step,
            .intercept = step * sum / 2 + std::sqrt(miss_squared) * longest_code_,
            .base = static_cast<float>(base),
            .curvature = selection.curvature(),
            .threshold = selection.threshold()};
  }
}

void ScanAllRows(const Codes& codes, std::span<Selection*> selections) {
  const auto limit_of = [](const Selection* selection) { return selection->query().row_limit; };
  std::ranges::stable_sort(selections, std::greater(), limit_of);
  std::vector<std::vector<uint32_t>> weights(selections.size());
  std::vector<simd::CodeQuery> queries;
  queries.reserve(selections.size());
  for (size_t i = 0; i < selections.size(); ++i)
    queries.push_back(codes.Encode(*selections[i], weights[i]));

  // Thresholds are refreshed between stretches, which start short while they still rise fast.
  const size_t longest = std::clamp<size_t>(1024 / std::max<size_t>(1, queries.size()), 2, 64);
  thread_local Buffer<simd::Candidate> found;
  thread_local Buffer<uint8_t> scratch;
  found.Resize(std::max(found.size(), longest * simd::kBlockRows * queries.size()));
  scratch.Resize(std::max(scratch.size(), 2 * simd::BlockBytes(codes.view().dim)));
  for (size_t first = 0, end = 0; first < codes.blocks(); first = end) {
    while (!queries.empty() && limit_of(selections[queries.size() - 1]) <= first * simd::kBlockRows)
      queries.pop_back();
    if (queries.empty()) break;
    end = std::min(codes.blocks(), first + std::clamp<size_t>(first / 2, 1, longest));
    const size_t count =
        simd::ScanCodes(codes.view(), first, end, queries, scratch.data(), found.data());
    for (const simd::Candidate& candidate : std::span(found.data(), count)) {
      if (candidate.row >= codes.slots()) continue;
      simd::CodeQuery& query = queries[candidate.query];
      Selection& selection = *selections[candidate.query];
      selection.Offer(candidate.row, candidate.bound,
                      candidate.bound - codes.Margin(candidate.row, query));
      query.threshold = selection.threshold();
    }
  }
}

}  // namespace firth
