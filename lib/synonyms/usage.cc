#include "lib/synonyms/usage.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "lib/base/matrix.h"
#include "lib/simd/vector_ops.h"
#include "lib/synonyms/usage_bins.h"

namespace firth {
namespace {

constexpr double kSketchLength = 127;

void ScaleToLength(double length, std::span<float> row) {
  const float scale = length / std::sqrt(simd::Dot(row, row) + 1e-30);
  for (float& value : row) value *= scale;
}

}  // namespace

size_t UsageCounts::BinOf(WordId id) const {
  return id < vocabulary_size_ ? BinOfWord(id) : kEndOfDocumentBin;
}

void UsageCounts::Add(std::span<const WordId> ids) {
  for (size_t at = 1; at + 1 < ids.size(); ++at) {
    if (ids[at] >= words_) continue;
    uint32_t* row = &counts_[ids[at] * kUsageBins];
    ++row[BinOf(ids[at - 1])];
    ++row[kSideBins + BinOf(ids[at + 1])];
  }
}

void UsageCounts::Add(const UsageCounts& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

uint64_t UsageCounts::Occurrences(WordId word) const {
  const uint32_t* row = &counts_[word * kUsageBins];
  return std::accumulate(row, row + kSideBins, uint64_t{0});
}

std::vector<int8_t> UsageCounts::Sketches() const {
  constexpr uint64_t kFewestOccurrences = 3;
  std::vector<WordId> seen;
  std::vector<double> totals(kUsageBins);
  for (WordId word = 0; word < words_; ++word) {
    if (Occurrences(word) >= kFewestOccurrences) seen.push_back(word);
    for (size_t bin = 0; bin < kUsageBins; ++bin) totals[bin] += counts_[word * kUsageBins + bin];
  }
  const double tokens = std::reduce(totals.begin(), totals.end()) / 2;
  Matrix rows(words_, kUsageBins);
  std::vector<float> mean(kUsageBins);
  for (const WordId word : seen) {
    const double share = Occurrences(word) / tokens;
    for (size_t bin = 0; bin < kUsageBins; ++bin) {
      const float ratio = (counts_[word * kUsageBins + bin] + 1.0) / (share * totals[bin] + 1);
      rows[word][bin] = std::log(ratio);
    }
    ScaleToLength(1, rows[word]);
    simd::AddScaled(1.0F / seen.size(), rows[word], mean);
  }
  std::vector<int8_t> sketches(counts_.size());
  for (const WordId word : seen) {
    simd::AddScaled(-1, mean, rows[word]);
    ScaleToLength(kSketchLength, rows[word]);
    std::ranges::transform(rows[word], &sketches[word * kUsageBins],
                           [](float value) { return static_cast<int8_t>(std::lrint(value)); });
  }
  return sketches;
}

std::span<const int8_t> UsageSketches::Of(WordId word) const {
  if (word >= rows_.size() / kUsageBins) return {};
  const std::span<const int8_t> row = rows_.subspan(word * kUsageBins, kUsageBins);
  return std::ranges::any_of(row, std::identity()) ? row : std::span<const int8_t>();
}

std::optional<double> UsageSketches::Cosine(WordId a, WordId b) const {
  const std::span<const int8_t> x = Of(a);
  const std::span<const int8_t> y = Of(b);
  if (x.empty() || y.empty()) return std::nullopt;
  return std::inner_product(x.begin(), x.end(), y.begin(), 0) / (kSketchLength * kSketchLength);
}

}  // namespace firth
