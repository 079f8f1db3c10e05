#include "trainer/count/column_choice.h"

#include <cmath>
#include <numeric>

namespace firth {

std::vector<double> ColumnEntropies(const SparseMatrix& counts, const Marginals& sums) {
  std::vector<double> entropies(counts.columns);
  for (const Cell& cell : counts.cells) {
    const double share = cell.value / sums.columns[cell.column];
    entropies[cell.column] -= share * std::log(share);
  }
  return entropies;
}

std::vector<double> ColumnVariances(const SparseMatrix& matrix) {
  Matrix ones(matrix.rows(), 1);
  for (size_t row = 0; row < matrix.rows(); ++row) ones[row][0] = 1;
  Matrix background_sums(matrix.columns, 1);
  matrix.background.AddProduct(ones, true, background_sums);
  std::vector<double> squares = matrix.background.SumsOfSquares(true);
  squares.resize(matrix.columns);
  std::vector<double> sums(matrix.columns);
  for (size_t row = 0; row < matrix.rows(); ++row) {
    for (const Cell& cell : matrix[row]) {
      sums[cell.column] += cell.value;
      squares[cell.column] +=
          cell.value * (cell.value + 2.0 * matrix.background.At(row, cell.column));
    }
  }
  for (size_t column = 0; column < matrix.columns; ++column) {
    const double mean = (sums[column] + background_sums[column][0]) / matrix.rows();
    squares[column] = squares[column] / matrix.rows() - mean * mean;
  }
  return squares;
}

void KeepColumns(std::span<const double> merits, size_t count, Space& space) {
  SparseMatrix& matrix = space.vectors.mutable_sparse();
  std::vector<uint32_t> kept(matrix.columns);
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::stable_sort(kept, std::greater(), [&](uint32_t column) { return merits[column]; });
  kept.resize(count);
  std::ranges::sort(kept);

  std::vector<uint32_t> renumbered(matrix.columns, UINT32_MAX);
  Lexicon names;
  std::vector<float> terms;
  for (const uint32_t column : kept) {
    renumbered[column] = names.Add(space.contexts[column]).first;
    if (!matrix.background.empty()) terms.push_back(matrix.background.column_terms[column]);
  }
  matrix.FilterCells(
      [&](Cell& cell) { return (cell.column = renumbered[cell.column]) != UINT32_MAX; });
  matrix.columns = count;
  matrix.background.column_terms = std::move(terms);
  space.contexts = std::move(names);

  constexpr size_t kMostDenseColumns = 1024;
  if (count > kMostDenseColumns) return;
  Matrix dense(matrix.rows(), count);
  for (size_t row = 0; row < dense.rows(); ++row) matrix.ExpandRow(row, dense[row]);
  space.vectors = std::move(dense);
}

}  // namespace firth
