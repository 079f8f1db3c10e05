#include "trainer/count/svd.h"

#include <cmath>

#include "lib/base/machine.h"
#include "lib/linalg/dense.h"
#include "lib/simd/vector_ops.h"
#include "trainer/count/linear_algebra.h"
#include "trainer/epochs/epochs.h"

namespace firth {
namespace {

// The roots of eigenvalues, with 0 for those below `floor` times the largest root, which are noise.
std::vector<double> SingularValues(std::vector<double> eigenvalues, double floor) {
  const double least = floor * floor * eigenvalues[0];
  for (double& value : eigenvalues) value = value > least ? std::sqrt(value) : 0;
  return eigenvalues;
}

// Makes the columns orthonormal, or zero beyond their rank, and returns their least singular value.
// Going through the Gram matrix takes two matrix products, several times faster than QR.
StatusOr<double> Orthonormalize(Matrix& basis) {
  Symmetric gram = ColumnProducts(basis);
  FIRTH_ASSIGN_OR_RETURN(Eigenpairs pairs, LargestEigenpairs(std::move(gram), basis.columns()));
  std::vector<double> scales(basis.columns());
  // Directions lost in rounding come back as noise, which the next round turns into signal.
  const double least = 1e-15 * pairs.values[0];
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] = least > 0 ? 1 / std::sqrt(std::max(pairs.values[i], least)) : 0;
  }
  ScaleColumns(scales, pairs.vectors);
  basis = Product(basis, pairs.vectors);
  return std::sqrt(std::max(0.0, pairs.values.back()));
}

// An orthonormal basis that holds the leading right singular vectors.
StatusOr<Matrix> FindRightSubspace(const SparseMatrix& matrix, size_t width, uint64_t seed,
                                   const TrainingContext& training) {
  Matrix basis(matrix.columns, width);
  if (width == matrix.columns) {
    for (size_t i = 0; i < width; ++i) basis[i][i] = 1;
    return basis;
  }
  Randomize(basis, std::sqrt(12.0 / matrix.columns), seed, training.threads);
  const SparseMatrix transposed = matrix.TransposeCells(training.threads);
  // On a small matrix more rounds cost nothing, and reach the limit of float precision.
  const int rounds = matrix.cells.size() * width < 20'000'000 ? 40 : 6;
  training.reporter.Begin("factorising", rounds, "rounds");
  Matrix image(matrix.rows(), width);
  double shift = 0;
  for (int round = 0; round < rounds; ++round) {
    matrix.MultiplyCells(basis, training.threads, image);
    matrix.background.AddProduct(basis, false, image);
    Matrix next(matrix.columns, width);
    transposed.MultiplyCells(image, training.threads, next);
    matrix.background.AddProduct(image, true, next);
    // Lowering the spectrum by up to half its least wanted value widens every ratio that matters.
    for (size_t row = 0; row < next.rows(); ++row) simd::AddScaled(-shift, basis[row], next[row]);
    basis = std::move(next);
    next = Matrix();
    FIRTH_ASSIGN_OR_RETURN(const double least, Orthonormalize(basis));
    if (least > shift) shift = (least + shift) / 2;
    training.reporter.Advance(1);
  }
  // Once more, because one pass loses orthogonality as the square of the condition number.
  FIRTH_RETURN_IF_ERROR(Orthonormalize(basis).status());
  return basis;
}

// A singular vector's sign is arbitrary, and rounding decides it. This makes each column's largest
// value positive, or the first that is nearly as large, so that rounding does not break a tie
// either.
void FixSigns(Matrix& left) {
  std::vector<float> largest(left.columns());
  for (size_t row = 0; row < left.rows(); ++row) {
    for (size_t j = 0; j < largest.size(); ++j)
      largest[j] = std::max(largest[j], std::abs(left[row][j]));
  }
  std::vector<double> signs(left.columns());
  for (size_t row = left.rows(); row-- > 0;) {
    for (size_t j = 0; j < signs.size(); ++j) {
      if (std::abs(left[row][j]) >= 0.99F * largest[j]) signs[j] = left[row][j] < 0 ? -1 : 1;
    }
  }
  ScaleColumns(signs, left);
}

}  // namespace

StatusOr<Svd> TruncatedSvd(const SparseMatrix& matrix, size_t rank, uint64_t seed,
                           const TrainingContext& training) {
  const size_t width = std::min(
      matrix.columns, RoundUp(rank + std::max<size_t>(10, rank / 16), Matrix::kLineFloats));
  FIRTH_RETURN_IF_ERROR(StartLinearAlgebra(training.threads));
  FIRTH_RETURN_IF_ERROR(
      CheckMemory(2.0 * sizeof(Cell) * matrix.cells.size() +
                      2.0 * sizeof(float) * width * (matrix.rows() + matrix.columns),
                  "the SVD"));
  FIRTH_ASSIGN_OR_RETURN(const Matrix basis, FindRightSubspace(matrix, width, seed, training));
  Matrix image(matrix.rows(), width);
  matrix.MultiplyCells(basis, training.threads, image);
  matrix.background.AddProduct(basis, false, image);
  FIRTH_ASSIGN_OR_RETURN(const Eigenpairs pairs, LargestEigenpairs(ColumnProducts(image), rank));
  Matrix left = Product(image, pairs.vectors);
  FixSigns(left);
  return Svd{std::move(left), SingularValues(pairs.values, 5e-7)};
}

}  // namespace firth
