#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/matrix.h"

namespace firth {

// The value of the cells that were never counted. Add-k smoothing and the t-score give one to every
// cell, but it follows from a term a for the row and a term b for the column, so it takes linear
// memory, and multiplies a vector in linear time.
struct Background {
  // Stored: never renumber.
  enum class Kind : uint32_t {  // NOLINT(performance-enum-size): its stored width.
    kZero = 0,
    kProduct = 1,      // a * b
    kSum = 2,          // a + b
    kPositiveSum = 3,  // max(0, a + b)
  };

  bool empty() const { return kind == Kind::kZero; }

  float At(size_t row, size_t column) const {
    if (empty()) return 0;
    if (kind == Kind::kProduct) return row_scales[row] * row_terms[row] * column_terms[column];
    const float sum = row_terms[row] + column_terms[column];
    return row_scales[row] * (kind == Kind::kSum ? sum : std::max(0.0F, sum));
  }

  // product += background * factor, or with the background transposed.
  void AddProduct(const Matrix& factor, bool transposed, Matrix& product) const;

  // Each row times a vector.
  std::vector<double> Times(std::span<const float> vector) const;

  // The sum of the squares in each row, or in each column.
  std::vector<double> SumsOfSquares(bool of_columns) const;

  Kind kind = Kind::kZero;
  std::vector<float> row_terms;
  std::vector<float> column_terms;
  std::vector<float> row_scales;  // Each row is multiplied by its scale.
};

}  // namespace firth
