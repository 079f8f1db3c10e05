#include "lib/space/space.h"

#include <cmath>

#include "lib/simd/vector_ops.h"

namespace firth {

std::vector<float> Vectors::Row(size_t row) const {
  if (const Matrix* matrix = dense()) return {(*matrix)[row].begin(), (*matrix)[row].end()};
  std::vector<float> values(dimension());
  sparse()->ExpandRow(row, values);
  return values;
}

std::vector<double> Vectors::Lengths(size_t threads) const {
  if (sparse()) return sparse()->RowLengths(threads);
  const Matrix& matrix = *dense();
  std::vector<double> lengths(rows());
  ParallelFor(threads, rows(), 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) lengths[i] = std::sqrt(simd::Dot(matrix[i], matrix[i]));
  });
  return lengths;
}

void Vectors::ScaleRowsToUnitLength(size_t threads) {
  const std::vector<double> lengths = Lengths(threads);
  for (size_t row = 0; row < rows(); ++row) {
    if (lengths[row] == 0) continue;
    if (auto* matrix = std::get_if<SparseMatrix>(&storage)) {
      for (Cell& cell : (*matrix)[row]) cell.value /= lengths[row];
      if (!matrix->background.empty()) matrix->background.row_scales[row] /= lengths[row];
    } else {
      for (float& value : std::get<Matrix>(storage)[row]) value /= lengths[row];
    }
  }
}

}  // namespace firth
