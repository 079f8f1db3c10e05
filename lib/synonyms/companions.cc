#include "lib/synonyms/companions.h"

#include <cmath>
#include <numeric>

#include "lib/synonyms/usage_bins.h"

namespace firth {
namespace {

// The same words stand before it as after it, which is true of no word in sentences.
bool IsUnordered(std::span<const int8_t> sketch) {
  constexpr double kLeastCosine = 0.9;
  const auto dot = [&](size_t x, size_t y) {
    return std::inner_product(&sketch[x], &sketch[x] + kSideBins, &sketch[y], 0.0);
  };
  return dot(0, kSideBins) > kLeastCosine * std::sqrt(dot(0, 0) * dot(kSideBins, kSideBins));
}

bool IsListedWith(std::span<const int8_t> sketch, WordId other) {
  const size_t bin = BinOfWord(other);
  return !sketch.empty() && IsUnordered(sketch) && sketch[bin] > 0 && sketch[kSideBins + bin] > 0;
}

}  // namespace

bool AreCompanions(const UsageSketches& usage, WordId a, WordId b) {
  return IsListedWith(usage.Of(a), b) && IsListedWith(usage.Of(b), a);
}

}  // namespace firth
