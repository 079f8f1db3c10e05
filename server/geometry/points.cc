#include <algorithm>

#include "lib/base/random.h"
#include "server/geometry/layout.h"

namespace firth {
namespace {

Points SketchOf(const SparseMatrix& matrix, std::span<const WordId> rows) {
  constexpr size_t kSketchFloats = size_t{16} << 20;
  constexpr uint32_t kUnseen = UINT32_MAX;
  // Columns take slots in turn as they are met, so none share one while there are slots to spare.
  std::vector<uint32_t> turns(matrix.columns, kUnseen);
  uint32_t met = 0;
  for (size_t column = 0; !matrix.background.empty() && column < matrix.columns; ++column)
    turns[column] = met++;
  for (const WordId row : rows) {
    for (const Cell& cell : matrix[row]) {
      if (turns[cell.column] == kUnseen) turns[cell.column] = met++;
    }
  }
  const size_t slots =
      std::clamp<size_t>(met, 1, std::clamp<size_t>(kSketchFloats / rows.size(), 256, 16'384));
  Random random(0);
  std::vector<float> signs(matrix.columns);
  for (size_t column = 0; column < matrix.columns; ++column) {
    signs[column] = random.Below(2) == 0 ? 1 : -1;
    turns[column] %= slots;
  }
  Points points{slots, std::vector<float>(rows.size() * slots)};
  for (size_t i = 0; i < rows.size(); ++i) {
    float* point = &points.values[i * slots];
    for (const Cell& cell : matrix[rows[i]])
      point[turns[cell.column]] += signs[cell.column] * cell.value;
    for (size_t column = 0; !matrix.background.empty() && column < matrix.columns; ++column) {
      point[turns[column]] += signs[column] * matrix.background.At(rows[i], column);
    }
  }
  return points;
}

}  // namespace

Points PointsOf(const Scorer& scorer, std::span<const WordId> rows, v1::Metric metric) {
  Points points{scorer.dimension()};
  if (const Matrix* matrix = scorer.vectors().dense()) {
    points.values.reserve(rows.size() * points.dimension);
    for (const WordId row : rows)
      points.values.insert(points.values.end(), (*matrix)[row].begin(), (*matrix)[row].end());
  } else {
    points = SketchOf(*scorer.vectors().sparse(), rows);
  }
  for (size_t i = 0; metric == v1::METRIC_COSINE && i < rows.size(); ++i) {
    const double scale = scorer.length(rows[i]) > 0 ? 1 / scorer.length(rows[i]) : 0;
    for (float& value : std::span(points.values).subspan(i * points.dimension, points.dimension))
      value *= scale;
  }
  return points;
}

}  // namespace firth
