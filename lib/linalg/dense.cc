#include "lib/linalg/dense.h"

#include <cblas.h>
#include <lapacke.h>
#include <omp.h>

#include <algorithm>
#include <cmath>

namespace firth {

Symmetric ColumnProducts(const Matrix& matrix) {
  constexpr size_t kBatchRows = 2048;
  const size_t n = matrix.columns();
  Symmetric products(n);
  std::vector<double> batch(std::min(kBatchRows, matrix.rows()) * n);
  for (size_t first = 0; first < matrix.rows(); first += kBatchRows) {
    const size_t rows = std::min(kBatchRows, matrix.rows() - first);
    for (size_t i = 0; i < rows; ++i) std::ranges::copy(matrix[first + i], &batch[i * n]);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, rows, 1, batch.data(), n, 1,
                products.values.data(), n);
  }
  return products;
}

StatusOr<Eigenpairs> LargestEigenpairs(Symmetric matrix, size_t count) {
  const auto n = static_cast<lapack_int>(matrix.size);
  std::vector<double> values(n);
  std::vector<double> vectors(n * count);
  std::vector<lapack_int> support(2 * matrix.size);
  lapack_int found = 0;
  // The lower triangle by rows is the upper one by columns.
  const lapack_int failure =
      LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'U', n, matrix.values.data(), n, 0, 0,
                     n - count + 1, n, 0, &found, values.data(), vectors.data(), n, support.data());
  if (failure != 0) return Invalid("the values are too large for an eigendecomposition");
  Eigenpairs pairs{std::vector<double>(count), Matrix(n, count)};
  for (size_t j = 0; j < count; ++j) {
    const auto vector = std::span(vectors).subspan((count - 1 - j) * n, n);
    const double largest = std::ranges::max(vector, {}, [](double x) { return std::abs(x); });
    pairs.values[j] = values[count - 1 - j];
    for (size_t i = 0; i < matrix.size; ++i)
      pairs.vectors[i][j] = largest < 0 ? -vector[i] : vector[i];
  }
  return pairs;
}

Matrix Product(const Matrix& left, const Matrix& right) {
  Matrix product(left.rows(), right.columns());
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, left.rows(), right.columns(),
              left.columns(), 1, left.data(), left.stride(), right.data(), right.stride(), 0,
              product.data(), product.stride());
  return product;
}

StatusOr<Matrix> OrthogonalProcrustes(const Matrix& from, const Matrix& to) {
  const size_t n = from.columns();
  std::vector<float> products(n * n);
  cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, from.rows(), 1, from.data(),
              from.stride(), to.data(), to.stride(), 0, products.data(), n);
  // In double, so that R is orthogonal to a float's last digit.
  std::vector<double> square(products.begin(), products.end());
  std::vector<double> values(n);
  std::vector<double> left(n * n);
  std::vector<double> right(n * n);
  if (LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'A', n, n, square.data(), n, values.data(), left.data(), n,
                     right.data(), n) != 0)
    return Invalid("the values are too large for a singular value decomposition");
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, left.data(), n, right.data(),
              n, 0, square.data(), n);
  Matrix rotation(n, n);
  for (size_t i = 0; i < n; ++i) std::copy_n(&square[i * n], n, rotation.data(i));
  return rotation;
}

void ScaleColumns(std::span<const double> scales, Matrix& matrix) {
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t j = 0; j < matrix.columns(); ++j) matrix[i][j] *= scales[j];
  }
}

// OpenBLAS's OpenMP build and FAISS both follow the calling thread's OpenMP setting.
void SetLinearAlgebraThreads(size_t threads) { omp_set_num_threads(threads); }

LinearAlgebraThreads::LinearAlgebraThreads(size_t threads) : before_(omp_get_max_threads()) {
  SetLinearAlgebraThreads(threads);
}

}  // namespace firth
