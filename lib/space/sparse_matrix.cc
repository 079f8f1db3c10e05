#include "lib/space/sparse_matrix.h"

#include <cmath>
#include <numeric>

#include "lib/base/parallel.h"

namespace firth {

void SparseMatrix::ExpandRow(size_t row, std::span<float> dense) const {
  if (background.empty()) {
    std::ranges::fill(dense, 0.0F);
  } else {
    for (size_t column = 0; column < columns; ++column) dense[column] = background.At(row, column);
  }
  for (const Cell& cell : (*this)[row]) dense[cell.column] += cell.value;
}

std::vector<double> SparseMatrix::Times(std::span<const float> vector) const {
  std::vector<double> dots = background.Times(vector);
  dots.resize(rows());
  for (size_t row = 0; row < rows(); ++row) {
    for (const Cell& cell : (*this)[row])
      dots[row] += static_cast<double>(cell.value) * vector[cell.column];
  }
  return dots;
}

std::vector<double> SparseMatrix::RowLengths(size_t threads) const {
  std::vector<double> lengths = background.SumsOfSquares(false);
  lengths.resize(rows());
  ParallelFor(threads, rows(), 256, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      double squares = lengths[row];
      for (const Cell& cell : (*this)[row]) {
        const double value = cell.value;
        squares += value * (value + 2.0 * background.At(row, cell.column));
      }
      lengths[row] = std::sqrt(std::max(0.0, squares));
    }
  });
  return lengths;
}

SparseMatrix SparseMatrix::TransposeCells(size_t threads) const {
  SparseMatrix transposed{.columns = rows(), .offsets = std::vector<uint64_t>(columns + 1)};
  for (const Cell& cell : cells) ++transposed.offsets[cell.column + 1];
  std::partial_sum(transposed.offsets.begin(), transposed.offsets.end(),
                   transposed.offsets.begin());
  transposed.cells.Resize(cells.size());
  std::vector<uint64_t> next = transposed.offsets;
  // A band of columns at a time, so that the places being written stay in the cache.
  const size_t band = std::max<size_t>(4096, columns / 32);
  ParallelFor(threads, columns, band, [&](size_t begin, size_t end) {
    for (size_t row = 0; row < rows(); ++row) {
      const std::span<const Cell> all = (*this)[row];
      auto cell = std::ranges::lower_bound(all, begin, {}, &Cell::column);
      for (; cell != all.end() && cell->column < end; ++cell) {
        transposed.cells[next[cell->column]++] = {static_cast<uint32_t>(row), cell->value};
      }
    }
  });
  return transposed;
}

void SparseMatrix::MultiplyCells(const Matrix& factor, size_t threads, Matrix& product) const {
  // A group of rows takes the factor one panel at a time, so that they find it in the cache.
  constexpr size_t kGroupCells = size_t{1} << 20;
  constexpr size_t kPanelBytes = size_t{256} << 10;
  const size_t panel = std::max<size_t>(64, kPanelBytes / (factor.stride() * sizeof(float)));
  std::vector<size_t> starts = {0};
  for (size_t row = 1; row <= product.rows(); ++row) {
    const bool full = offsets[row] - offsets[starts.back()] >= kGroupCells;
    if (full || row - starts.back() == 4096 || row == product.rows()) starts.push_back(row);
  }
  ParallelFor(threads, starts.size() - 1, 1, [&](size_t group, size_t) {
    const size_t first = starts[group];
    const size_t count = starts[group + 1] - first;
    std::fill_n(product.data(first), count * product.stride(), 0.0F);
    std::vector<std::span<const Cell>> rest(count);
    for (size_t i = 0; i < count; ++i) rest[i] = (*this)[first + i];
    // Sparse rows would pay more for each visit than the cache gives back, so their panels are
    // wide.
    const size_t per_row = (offsets[first + count] - offsets[first]) / count;
    const size_t width = std::max(panel, columns / (per_row / 48 + 1) + 1);
    for (size_t end = width; end < columns + width; end += width) {
      for (size_t i = 0; i < count; ++i) {
        rest[i] = rest[i].subspan(simd::AddWeightedRows(rest[i], end, factor.data(),
                                                        factor.stride(), product.data(first + i)));
      }
    }
  });
}

}  // namespace firth
