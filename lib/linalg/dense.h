// The few dense operations that firth takes from BLAS and LAPACK.
#pragma once

#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"

namespace firth {

// A symmetric matrix of doubles, row by row. Only its lower triangle is read or written.
struct Symmetric {
  explicit Symmetric(size_t n) : size(n), values(n * n) {}
  double& operator()(size_t row, size_t column) { return values[row * size + column]; }

  size_t size;
  std::vector<double> values;
};

// The dot products of the columns, summed in double.
Symmetric ColumnProducts(const Matrix& matrix);

struct Eigenpairs {
  std::vector<double> values;  // Largest first.
  Matrix vectors;              // One to a column, each with its largest component positive.
};
StatusOr<Eigenpairs> LargestEigenpairs(Symmetric matrix, size_t count);

// left * right
Matrix Product(const Matrix& left, const Matrix& right);

// The orthogonal R for which from * R is nearest to `to`: U V' of the SVD of from' * to.
StatusOr<Matrix> OrthogonalProcrustes(const Matrix& from, const Matrix& to);

void ScaleColumns(std::span<const double> scales, Matrix& matrix);

// Sets how many threads these operations use when the calling thread runs them.
void SetLinearAlgebraThreads(size_t threads);

// The same until it is destroyed. It holds for FAISS too.
class LinearAlgebraThreads {
 public:
  explicit LinearAlgebraThreads(size_t threads);
  LinearAlgebraThreads(const LinearAlgebraThreads&) = delete;
  ~LinearAlgebraThreads() { SetLinearAlgebraThreads(before_); }

 private:
  size_t before_;
};

}  // namespace firth
