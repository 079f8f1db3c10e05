#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/buffer.h"
#include "lib/base/matrix.h"
#include "lib/simd/sparse_ops.h"
#include "lib/space/background.h"

namespace firth {

using simd::Cell;

// Compressed sparse rows, each in order of column. The matrix is these cells plus its background.
struct SparseMatrix {
  size_t rows() const { return offsets.size() - 1; }
  std::span<Cell> operator[](size_t row) {
    return {cells.data() + offsets[row], cells.data() + offsets[row + 1]};
  }
  std::span<const Cell> operator[](size_t row) const {
    return {cells.data() + offsets[row], cells.data() + offsets[row + 1]};
  }

  void AppendRow(std::span<const Cell> row) {
    cells.Append(row);
    offsets.push_back(cells.size());
  }

  // Keeps the cells for which keep(cell) is true. It may change them, but not their order.
  template <typename Keep>
  void FilterCells(Keep keep) {
    uint64_t kept = 0;
    for (size_t row = 0, at = 0; row < rows(); ++row) {
      for (; at < offsets[row + 1]; ++at) {
        if (keep(cells[at])) cells[kept++] = cells[at];
      }
      offsets[row + 1] = kept;
    }
    cells.Resize(kept);
  }

  // Writes every column of a row, background included.
  void ExpandRow(size_t row, std::span<float> dense) const;
  // The whole matrix, background included, times a vector.
  std::vector<double> Times(std::span<const float> vector) const;
  std::vector<double> RowLengths(size_t threads) const;

  // The cells alone, without the background, by column.
  SparseMatrix TransposeCells(size_t threads) const;
  // product = the cells alone * factor, for as many rows as `product` has.
  void MultiplyCells(const Matrix& factor, size_t threads, Matrix& product) const;

  size_t columns = 0;
  std::vector<uint64_t> offsets = {0};
  Buffer<Cell> cells;
  Background background;
};

}  // namespace firth
