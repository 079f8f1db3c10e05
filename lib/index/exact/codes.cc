#include "lib/index/exact/codes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/simd/vector_ops.h"

namespace firth {

Codes::Codes(const Scorer& scorer, size_t threads)
    : rows_(scorer.rows()),
      table_(scorer.vectors().Codes(threads)),
      view_{table_.codes.data(), table_.steps.data(), table_.errors.data(), table_.lengths.data(),
            scorer.dimension()} {}

simd::CodeQuery Codes::Encode(std::span<const float> vector, double scale,
                              std::vector<uint32_t>& weights) const {
  // Each loop here does one thing, so that the compiler can vectorise it.
  const size_t dimension = view_.dim;
  const size_t padded = 4 * simd::CodeGroups(dimension);
  const float longest_code = table_.longest_code[0];
  std::vector<float> floats(2 * padded);
  const std::span<float> scaled = std::span(floats).first(padded);
  const std::span<float> misses = std::span(floats).last(padded);
  std::ranges::transform(vector, scaled.begin(),
                         [=](float value) -> float { return value * scale; });
  const double base = simd::Dot(scaled.first(dimension), table_.means.subspan(0, dimension));
  std::ranges::transform(scaled, table_.spreads.span(), scaled.begin(), std::multiplies());
  std::ranges::transform(scaled, misses.begin(), [](float value) { return std::abs(value); });
  const float largest = std::max(1e-30F, misses[simd::IndexOfMax(misses)]);
  const float length = std::sqrt(simd::Dot(scaled, scaled));
  // The finest step with which no row's sum can leave 16 bits: |codes - 8| |weights| < 2^15.
  // Rounding lengthens the weights, so the first try may have to be made coarser.
  const float most_length = 32'700 / (longest_code + 0.5F * std::sqrt(padded));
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
            .intercept = step * sum / 2 + miss * longest_code,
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
