#include "lib/space/vectors.h"

#include <cmath>

#include "lib/base/parallel.h"
#include "lib/simd/vector_ops.h"

namespace firth {

template <typename T>
std::span<const T> Vectors::Checked(std::span<const T> values) const {
  if (stored_) {
    const std::span<const std::byte> bytes = std::as_bytes(values);
    stored_->values.subspan(bytes.data() - stored_->values.unchecked().data(), bytes.size());
  }
  return values;
}

size_t Vectors::rows() const {
  return std::visit([](const auto& matrix) { return matrix.rows(); }, matrix_);
}

size_t Vectors::dimension() const {
  return is_sparse() ? std::get<SparseMatrix>(matrix_).columns
                     : std::get<Matrix>(matrix_).columns();
}

bool Vectors::has_only_cells() const {
  return is_sparse() && std::get<SparseMatrix>(matrix_).background.empty();
}

size_t Vectors::bytes() const {
  return is_sparse() ? std::get<SparseMatrix>(matrix_).cells.size() * sizeof(Cell)
                     : rows() * dimension() * sizeof(float);
}

size_t Vectors::row_cost() const {
  return has_only_cells() ? 4 * CeilDiv(bytes() / sizeof(Cell) + 1, rows()) : dimension();
}

std::span<const float> Vectors::DenseRow(size_t row) const {
  const Matrix& matrix = std::get<Matrix>(matrix_);
  return Checked(std::span(matrix.data(row), matrix.stride())).first(matrix.columns());
}

std::span<const Cell> Vectors::Cells(size_t row) const {
  return Checked(std::get<SparseMatrix>(matrix_)[row]);
}

std::vector<float> Vectors::Row(size_t row) const {
  if (!is_sparse()) {
    const std::span<const float> values = DenseRow(row);
    return {values.begin(), values.end()};
  }
  Cells(row);
  std::vector<float> values(dimension());
  std::get<SparseMatrix>(matrix_).ExpandRow(row, values);
  return values;
}

double Vectors::Dot(size_t row, std::span<const float> vector) const {
  if (!is_sparse()) return simd::Dot(vector, DenseRow(row));
  if (!has_only_cells()) return simd::Dot(vector, Row(row));
  double dot = 0;
  for (const Cell& cell : Cells(row)) dot += static_cast<double>(cell.value) * vector[cell.column];
  return dot;
}

double Vectors::SquaredDistance(size_t row, std::span<const float> vector) const {
  return is_sparse() ? simd::SquaredDistance(vector, Row(row))
                     : simd::SquaredDistance(vector, DenseRow(row));
}

void Vectors::AddTo(size_t row, double weight, std::span<double> sum) const {
  const auto add = [&](std::span<const float> values) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * values[i];
  };
  if (!is_sparse()) return add(DenseRow(row));
  if (!has_only_cells()) return add(Row(row));
  for (const Cell& cell : Cells(row)) sum[cell.column] += weight * cell.value;
}

const Matrix* Vectors::dense() const {
  if (stored_ && !is_sparse()) stored_->values.span();
  return std::get_if<Matrix>(&matrix_);
}

const SparseMatrix* Vectors::sparse() const {
  if (stored_ && is_sparse()) stored_->values.span();
  return std::get_if<SparseMatrix>(&matrix_);
}

Array<double> Vectors::Lengths(size_t threads) const {
  if (stored_) return stored_->lengths;
  if (is_sparse()) return Array<double>::Copy(sparse()->RowLengths(threads));
  const Matrix& matrix = *dense();
  Buffer<double> lengths(rows());
  ParallelFor(threads, rows(), 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) lengths[i] = std::sqrt(simd::Dot(matrix[i], matrix[i]));
  });
  return Array(std::move(lengths));
}

CodeTable Vectors::Codes(size_t threads) const {
  return stored_ ? stored_->codes : CodeTable::Encode(*dense(), Lengths(threads).span(), threads);
}

Matrix& Vectors::mutable_dense() {
  if (stored_) {
    Matrix copy(rows(), dimension());
    std::copy_n(dense()->data(), copy.rows() * copy.stride(), copy.data());
    *this = std::move(copy);
  }
  return std::get<Matrix>(matrix_);
}

SparseMatrix& Vectors::mutable_sparse() {
  SparseMatrix& matrix = std::get<SparseMatrix>(matrix_);
  if (stored_) {
    Buffer<Cell> copy;
    copy.Append(sparse()->cells);
    matrix.cells = std::move(copy);
    stored_ = nullptr;
  }
  return matrix;
}

void Vectors::ScaleRowsToUnitLength(size_t threads) {
  const Array<double> lengths = Lengths(threads);
  for (size_t row = 0; row < rows(); ++row) {
    const double length = lengths[row];
    if (length == 0) continue;
    if (is_sparse()) {
      SparseMatrix& matrix = mutable_sparse();
      for (Cell& cell : matrix[row]) cell.value /= length;
      if (!matrix.background.empty()) matrix.background.row_scales[row] /= length;
    } else {
      for (float& value : mutable_dense()[row]) value /= length;
    }
  }
}

}  // namespace firth
