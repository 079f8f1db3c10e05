#include <algorithm>
#include <cmath>

#include "lib/linalg/dense.h"
#include "server/geometry/layout.h"

namespace firth {

// The double-centred squared distances are the dot products of the centred points, so the answer
// is their first two principal components, found from whichever side of the matrix is shorter.
StatusOr<std::vector<Position>> ProjectByMds(const Points& points) {
  SetLinearAlgebraThreads(1);
  const size_t count = points.size();
  const bool by_point = count <= points.dimension;
  std::vector<double> mean(points.dimension);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < mean.size(); ++j) mean[j] += static_cast<double>(points[i][j]) / count;
  }
  Matrix centered = by_point ? Matrix(points.dimension, count) : Matrix(count, points.dimension);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < mean.size(); ++j)
      (by_point ? centered[j][i] : centered[i][j]) = points[i][j] - mean[j];
  }
  const size_t axes = std::min<size_t>(2, centered.columns());
  FIRTH_ASSIGN_OR_RETURN(Eigenpairs pairs, LargestEigenpairs(ColumnProducts(centered), axes));
  for (double& value : pairs.values) value = std::sqrt(std::max(0.0, value));
  if (by_point) ScaleColumns(pairs.values, pairs.vectors);
  const Matrix placed = by_point ? std::move(pairs.vectors) : Product(centered, pairs.vectors);
  std::vector<Position> positions(count);
  for (size_t i = 0; i < count; ++i) positions[i] = {placed[i][0], axes == 2 ? placed[i][1] : 0};
  return positions;
}

LayoutCost CostOfMds(const Scorer& scorer, size_t count) {
  const double columns = PointMaker::MostColumns(scorer, count);
  const double side = std::min<double>(count, columns);
  // The points and their centred copy; the products, and as much again twice for the eigenvectors.
  return {count * columns * side / 8 + side * side * side,
          sizeof(float) * 2 * (count * columns + scorer.dimension()) +
              sizeof(double) * 3 * side * side};
}

}  // namespace firth
