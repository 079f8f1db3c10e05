#pragma once

#include <cstddef>
#include <span>

#include "lib/base/buffer.h"
#include "lib/base/rounding.h"

namespace firth {

// Dense rows of floats. Each row starts on a cache line and is padded with zeros to the next one,
// so that kernels need no loop for a remainder.
class Matrix {
 public:
  static constexpr size_t kLineFloats = 16;

  Matrix() = default;
  Matrix(size_t rows, size_t columns) : columns_(columns), stride_(RoundUp(columns, kLineFloats)) {
    ResizeRows(rows);
  }

  // Padded rows that something else owns. It must only be used as const.
  static Matrix View(std::span<const float> values, size_t rows, size_t columns) {
    Matrix view(0, columns);
    view.rows_ = rows;
    view.values_ = Buffer<float>::View(values);
    return view;
  }

  // Keeps the rows that remain; new ones are zero. Pointers to rows become invalid.
  void ResizeRows(size_t rows) {
    values_.Resize(rows * stride_);
    rows_ = rows;
  }

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t stride() const { return stride_; }
  float* data(size_t row = 0) { return values_.data() + row * stride_; }
  const float* data(size_t row = 0) const { return values_.data() + row * stride_; }
  std::span<float> operator[](size_t row) { return {data(row), columns_}; }
  std::span<const float> operator[](size_t row) const { return {data(row), columns_}; }

  // Into the second-level cache, which can wait for many more lines at once than the first.
  void Prefetch(size_t row) const {
    for (size_t i = 0; i < stride_; i += kLineFloats) __builtin_prefetch(data(row) + i, 0, 2);
  }

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  size_t stride_ = 0;
  Buffer<float> values_;
};

}  // namespace firth
