#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace firth::simd {

// Two words that occur together x times. It stands for both cells of the symmetric matrix.
struct GlovePair {
  uint32_t first;
  uint32_t second;
  float log_count;
  float weight;  // f(x)
};

// What a word has beside its vector. The sums of squared gradients start at 1.
struct GloveExtras {
  float bias;
  float bias_squares;
  float vector_squares;
};

// Word i has rows 2i (as a word) and 2i + 1 (as a context) of a Matrix and of `extras`.
struct GloveModel {
  float* vectors;
  GloveExtras* extras;
  size_t dim;
  size_t stride;
  float rate;
};

// An AdaGrad step for each cell on f(x) (w . c + b_w + b_c - log x)^2 / 2, eq. 8 of Pennington,
// Socher and Manning 2014. A vector has one sum of squares, the mean over its components, in place
// of one for each: that halves the memory traffic. Returns the total loss before each step.
double FitPairs(const GloveModel& model, std::span<const GlovePair> pairs);

}  // namespace firth::simd
