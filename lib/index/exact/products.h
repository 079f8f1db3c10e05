// 3CosMul (Levy and Goldberg 2014): the product of (1 + cosine) / 2 over the terms of positive
// weight, divided by the same product over the others.
#pragma once

#include <span>

#include "lib/index/exact/codes.h"

namespace firth {

// One term's cosines with some rows.
struct Factor {
  const float* cosines;
  bool divides;
  float shift;  // Added to each cosine.
};

constexpr size_t kMostProducts = 512;

// The key, as Selection defines it, of up to kMostProducts rows.
void MultiplyFactors(std::span<const Factor> factors, bool farthest, std::span<float> keys);

// Whether a higher cosine with the term gives a row a higher key.
inline bool RaisesKey(double weight, bool farthest) { return (weight > 0) != farthest; }

// Offers a 3CosMul selection every row that could be among its results, in one pass over `codes`.
void ScanProducts(const Codes& codes, Selection& selection);

}  // namespace firth
