#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/space/code_table.h"
#include "lib/space/part.h"
#include "lib/space/sparse_matrix.h"

namespace firth {

// One vector to a row: dense or sparse, in memory or read in place from a store. Its const methods
// are thread-safe, and those that take a row read only that row.
class Vectors {
 public:
  Vectors() = default;
  Vectors(Matrix matrix) : matrix_(std::move(matrix)) {}
  Vectors(SparseMatrix matrix) : matrix_(std::move(matrix)) {}

  // Reads in place what SaveVectors put in a part.
  static StatusOr<Vectors> Open(const Part& part, const std::string& name);

  size_t rows() const;
  size_t dimension() const;
  bool is_sparse() const { return std::holds_alternative<SparseMatrix>(matrix_); }
  // Whether a row is just its Cells, and zero elsewhere.
  bool has_only_cells() const;
  // The size of the values.
  size_t bytes() const;
  // About how many operations Dot takes.
  size_t row_cost() const;

  std::vector<float> Row(size_t row) const;
  double Dot(size_t row, std::span<const float> vector) const;
  double SquaredDistance(size_t row, std::span<const float> vector) const;
  // sum += weight * row
  void AddTo(size_t row, double weight, std::span<double> sum) const;
  void Prefetch(size_t row) const {
    if (const Matrix* matrix = std::get_if<Matrix>(&matrix_)) matrix->Prefetch(row);
  }

  // A row where it lies. A dense one is aligned and padded as a Matrix's is.
  std::span<const float> DenseRow(size_t row) const;
  std::span<const Cell> Cells(size_t row) const;

  // A store keeps these ready; otherwise each call computes them. Only dense rows have codes.
  Array<double> Lengths(size_t threads) const;
  CodeTable Codes(size_t threads) const;

  // The whole matrix, or null if it is of the other kind. This verifies every stored row, so it is
  // for work that goes over them all.
  const Matrix* dense() const;
  const SparseMatrix* sparse() const;

  // The matrix to change, which must be of that kind. Stored rows are first copied into memory.
  Matrix& mutable_dense();
  SparseMatrix& mutable_sparse();
  // Zero rows stay zero.
  void ScaleRowsToUnitLength(size_t threads);

 private:
  friend void SaveVectors(const std::shared_ptr<const Vectors>& vectors, const std::string& name,
                          size_t threads, Part& part);

  struct Stored {
    Part arrays;              // Named without the vectors' own name.
    Array<std::byte> values;  // What the matrix views.
    Array<double> lengths;
    CodeTable codes;
  };

  template <typename T>
  std::span<const T> Checked(std::span<const T> values) const;

  std::variant<Matrix, SparseMatrix> matrix_;
  std::unique_ptr<const Stored> stored_;  // Null unless the matrix views a part.
};

// Adds the rows with their lengths and codes to `part`, as the arrays NAME.*. The rows are not
// copied: the part shares `vectors`.
void SaveVectors(const std::shared_ptr<const Vectors>& vectors, const std::string& name,
                 size_t threads, Part& part);

}  // namespace firth
