#include "lib/embed/bag.h"

#include <algorithm>
#include <cmath>

#include "lib/simd/bag_ops.h"
#include "lib/simd/vector_ops.h"

namespace firth {

void Bag::Assign(std::span<WordId> text, std::span<const float> idfs) {
  rows.clear();
  weights.clear();
  std::ranges::sort(text);
  for (size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (end < text.size() && text[end] == text[start]) ++end;
    const float repeats = end - start == 1 ? 0 : std::log(static_cast<float>(end - start));
    rows.push_back(text[start]);
    weights.push_back((1 + repeats) * std::sqrt(idfs[text[start]]));
  }
}

float Bag::Embed(std::span<const float* const> vectors, size_t dimension, float* unit) const {
  simd::SumWeightedRows(vectors, weights.data(), dimension, unit);
  const std::span sum(unit, dimension);
  const float length = std::sqrt(simd::Dot(sum, sum));
  const float scale = length > 0 ? 1 / length : 0;
  for (float& value : sum) value *= scale;
  return length;
}

}  // namespace firth
