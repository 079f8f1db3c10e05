// Kernels on a few rows of a Matrix. Every row is aligned and zero-padded as Matrix does it, and
// `dim` is its length without the padding.
#pragma once

#include <cstddef>
#include <span>

namespace firth::simd {

using Rows = std::span<float* const>;
using ConstRows = std::span<const float* const>;

// products[i * right.size() + j] = left[i] . right[j]
void DotProducts(ConstRows left, ConstRows right, size_t dim, float* products);

// Sets each of `means` to the mean of `rows`, of which there is at least one. `upcoming` rows are
// fetched meanwhile.
void AverageRows(ConstRows rows, size_t dim, Rows means, ConstRows upcoming = {});

// Adds after - before to each of `rows`, times its number in `shares` if there are those.
void AddDifference(const float* after, const float* before, size_t dim, Rows rows,
                   const ConstRows& upcoming = {}, const float* shares = nullptr);

// As AverageRows, with each row first multiplied, component by component, by its row of `weights`.
void AverageProducts(ConstRows rows, ConstRows weights, size_t dim, Rows means);

// rows[i] += scale * weights[i] * (after - before), component by component.
void AddWeightedDifference(const float* after, const float* before, size_t dim, float scale,
                           ConstRows weights, Rows rows);

// One step of gradient descent on the sum, over every input i and output j, of
//   -log sigmoid(signs[j] * inputs[i] . outputs[j]).
// That is negative sampling (Mikolov et al. 2013, eq. 4) with the negatives shared by a window's
// words (Ji et al. 2016), and also the hierarchical softmax (eq. 3). A row may appear twice.
struct LogisticStep {
  Rows inputs;
  Rows outputs;
  const float* signs;  // +1 or -1 for each output.
  ConstRows upcoming;  // Rows that a later step needs; they are fetched meanwhile.
  size_t dim;
  float rate;
  float* scratch;  // LogisticScratchFloats(inputs.size(), outputs.size()) floats.
};

constexpr size_t LogisticScratchFloats(size_t inputs, size_t outputs) {
  return 2 * (inputs * outputs + 32);
}

// Returns the loss before the step, which is not finite if any score is not.
float TakeStep(const LogisticStep& step);

}  // namespace firth::simd
