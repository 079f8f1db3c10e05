#include "lib/index/exact/codes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/simd/vector_ops.h"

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

Codes::Codes(const Scorer& scorer, size_t threads)
    : dimension_(scorer.dimension()),
      rows_(scorer.rows()),
      statistics_(kStatistics, dimension_),
      codes_(blocks() * simd::BlockBytes(dimension_)),
      steps_(blocks() * simd::kBlockRows),
      errors_(steps_.size()),
      lengths_(steps_.size()) {
  Calibrate(scorer);
  constexpr size_t kGrain = 512 * simd::kBlockRows;
  std::vector<float> longest(CeilDiv(rows_, kGrain) + 1);
  ParallelFor(threads, rows_, kGrain, [&](size_t begin, size_t end) {
    Matrix scratch(1, dimension_);
    const simd::Quantizer quantizer{statistics_.data(kMean), statistics_.data(kSpread),
                                    statistics_.data(kInverseSpread), scratch.data(), dimension_};
    float longest_here = 0;
    for (size_t row = begin; row < end; ++row) {
      if (row + 2 < end) scorer.Prefetch(row + 2);
      const double length = scorer.length(row);
      const bool scalable = scorer.scalable(row);
      const simd::EncodedRow encoded = simd::EncodeRow(
          quantizer, scorer.vectors().dense()->data(row), scalable ? 1 / length : 0,
          row % simd::kBlockRows, &codes_[row / simd::kBlockRows * simd::BlockBytes(dimension_)]);
      steps_[row] = encoded.step;
      errors_[row] = scalable || length == 0 ? encoded.error + kFloatSlack : HUGE_VALF;
      lengths_[row] = length;
      longest_here = std::max(longest_here, encoded.code_length);
    }
    longest[begin / kGrain] = longest_here;
  });
  longest_code_ = std::ranges::max(longest);
}

simd::CodeQuery Codes::Encode(std::span<const float> vector, double scale,
                              std::vector<uint32_t>& weights) const {
  // Each loop here does one thing, so that the compiler can vectorise it.
  const size_t padded = 4 * simd::CodeGroups(dimension_);
  std::vector<float> floats(2 * padded);
  const std::span<float> scaled = std::span(floats).first(padded);
  const std::span<float> misses = std::span(floats).last(padded);
  std::ranges::transform(vector, scaled.begin(),
                         [=](float value) -> float { return value * scale; });
  const double base = simd::Dot(scaled.first(dimension_), statistics_[kMean]);
  std::ranges::transform(scaled, statistics_[kSpread], scaled.begin(), std::multiplies());
  std::ranges::transform(scaled, misses.begin(), [](float value) { return std::abs(value); });
  const float largest = std::max(1e-30F, misses[simd::IndexOfMax(misses)]);
  const float length = std::sqrt(simd::Dot(scaled, scaled));
  // The finest step with which no row's sum can leave 16 bits: |codes - 8| |weights| < 2^15.
  // Rounding lengthens the weights, so the first try may have to be made coarser.
  const float most_length = 32'700 / (longest_code_ + 0.5F * std::sqrt(padded));
  std::vector<int16_t> rounded(padded);
  for (float step = std::max(largest / 127, 1.01F * length / most_length);; step *= 1.05F) {
    for (size_t j = 0; j < padded; ++j) {
      const int weight = static_cast<int>(scaled[j] / step + 128.5F) - 128;
      rounded[j] = weight;
      misses[j] = scaled[j] - step * weight;
    }
    if (std::inner_product(rounded.begin(), rounded.end(), rounded.begin(), 0) >
        most_length * most_length)
      continue;
    const int sum = std::accumulate(rounded.begin(), rounded.end(), 0);
    const float miss = std::sqrt(simd::Dot(misses, misses));
    weights.resize(padded / 2);
    for (size_t pair = 0; pair < weights.size(); ++pair)
      weights[pair] =
          ((rounded[2 * pair] & 0xFFU) | (rounded[2 * pair + 1] & 0xFFU) << 8) * 0x10001;
    return {.weights = weights.data(),
            .start = static_cast<int16_t>(-8 * sum),
            .slope = step,
            .intercept = step * sum / 2 + miss * longest_code_,
            .base = static_cast<float>(base)};
  }
}

simd::CodeQuery Codes::Encode(const Selection& selection, std::vector<uint32_t>& weights) const {
  simd::CodeQuery query = Encode(selection.probe().values, selection.probe_scale(), weights);
  query.uses_lengths = selection.query().metric != v1::METRIC_COSINE;
  query.curvature = selection.curvature();
  query.threshold = selection.threshold();
  return query;
}

std::vector<WordId> Codes::RowsInReach(const Selection& selection) const {
  constexpr size_t kBlocks = 64;
  std::vector<uint32_t> weights;
  const simd::CodeQuery query = Encode(selection, weights);
  std::vector<simd::Candidate> found(kBlocks * simd::kBlockRows);
  std::vector<WordId> rows;
  for (size_t first = 0; first < blocks(); first += kBlocks) {
    const size_t count = simd::ScanCodes(view(), first, std::min(blocks(), first + kBlocks),
                                         {&query, 1}, nullptr, found.data());
    for (const simd::Candidate& candidate : std::span(found).first(count)) {
      if (candidate.row < rows_) rows.push_back(candidate.row);
    }
  }
  return rows;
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
      if (candidate.row >= codes.rows()) continue;
      simd::CodeQuery& query = queries[candidate.query];
      Selection& selection = *selections[candidate.query];
      selection.Offer(candidate.row, candidate.bound,
                      candidate.bound - codes.Margin(candidate.row, query));
      query.threshold = selection.threshold();
    }
  }
}

}  // namespace firth
