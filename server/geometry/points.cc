#include <algorithm>

#include "lib/base/random.h"
#include "server/geometry/layout.h"

namespace firth {

size_t PointMaker::MostColumns(const Scorer& scorer, size_t count) {
  if (!scorer.vectors().is_sparse()) return scorer.dimension();
  constexpr size_t kSketchFloats = size_t{16} << 20;
  return std::min(scorer.dimension(),
                  std::clamp<size_t>(kSketchFloats / std::max<size_t>(1, count), 256, 16'384));
}

PointMaker::PointMaker(const Scorer& scorer, std::span<const WordId> rows, v1::Metric metric)
    : scorer_(scorer), metric_(metric), columns_(MostColumns(scorer, rows.size())) {
  if (!scorer.vectors().is_sparse()) return;
  const SparseMatrix* matrix = scorer.vectors().sparse();
  constexpr uint32_t kUnseen = UINT32_MAX;
  // Columns take slots in turn as they are met, so none share one while there are slots to spare.
  slots_.assign(matrix->columns, kUnseen);
  uint32_t met = 0;
  for (size_t column = 0; !matrix->background.empty() && column < matrix->columns; ++column)
    slots_[column] = met++;
  for (const WordId row : rows) {
    for (const Cell& cell : (*matrix)[row]) {
      if (slots_[cell.column] == kUnseen) slots_[cell.column] = met++;
    }
  }
  columns_ = std::clamp<size_t>(met, 1, columns_);
  Random random(0);
  for (uint32_t& slot : slots_) {
    signs_.push_back(random.Below(2) == 0 ? 1 : -1);
    slot %= columns_;
  }
}

Points PointMaker::Make(std::span<const WordId> rows) const {
  Points points{columns_, std::vector<float>(rows.size() * columns_)};
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::span<float> point(&points.values[i * columns_], columns_);
    if (!slots_.empty()) {
      const SparseMatrix* matrix = scorer_.vectors().sparse();
      for (const Cell& cell : (*matrix)[rows[i]])
        point[slots_[cell.column]] += signs_[cell.column] * cell.value;
      for (size_t column = 0; !matrix->background.empty() && column < matrix->columns; ++column)
        point[slots_[column]] += signs_[column] * matrix->background.At(rows[i], column);
    } else {
      std::ranges::copy(scorer_.vectors().DenseRow(rows[i]), point.begin());
    }
    if (metric_ != v1::METRIC_COSINE) continue;
    const double scale = scorer_.length(rows[i]) > 0 ? 1 / scorer_.length(rows[i]) : 0;
    for (float& value : point) value *= scale;
  }
  return points;
}

}  // namespace firth
