// Kernels for texts as bags of words: summing their rows, comparing them, and the softmax.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lib/simd/row_ops.h"
#include "lib/simd/sparse_ops.h"

namespace firth::simd {

// sum = the sum of weights[i] * rows[i]. The rows are a Matrix's. `sum` need not be aligned, but it
// has room for their padding.
void SumWeightedRows(ConstRows rows, const float* weights, size_t dim, float* sum);

// A vector of any length and alignment, as integers times a scale.
struct ByteRow {
  const int8_t* values;
  float scale;
};

// products[i * right.size() + j] = left[i] . right[j]. No row need be aligned or padded.
void DotByteRows(std::span<const ByteRow> left, ConstRows right, size_t dim, float* products);

// Lists the values from `least` up with their places, returns how many, and sets every value to 0.
size_t TakeLargeValues(float least, std::span<float> values, Cell* found);

// Replaces each x by exp(sharpness * x), over the sum of those. No x is far above 1.
void Softmax(float sharpness, std::span<float> values);

}  // namespace firth::simd
