#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/buffer.h"
#include "lib/index/scoring/selection.h"
#include "lib/simd/code_scan.h"

namespace firth {

// Scans the CodeTable of dense vectors. By Cauchy-Schwarz, the score of a row's codes plus its
// rounding error bounds the true score from above.
class Codes {
 public:
  Codes(const Scorer& scorer, size_t threads);

  size_t rows() const { return rows_; }
  size_t blocks() const { return CeilDiv(rows_, simd::kBlockRows); }
  const simd::CodeBlocks& view() const { return view_; }

  // A cosine query, scale * vector, in integers. The result points into `weights`.
  simd::CodeQuery Encode(std::span<const float> vector, double scale,
                         std::vector<uint32_t>& weights) const;
  // The same with a selection's metric and threshold.
  simd::CodeQuery Encode(const Selection& selection, std::vector<uint32_t>& weights) const;

  // How far a row's bound lies above its likely key.
  float Margin(size_t row, const simd::CodeQuery& query) const {
    return query.uses_lengths ? view_.errors[row] * view_.lengths[row] : view_.errors[row];
  }

  // The rows that might reach the selection's threshold as it is now.
  std::vector<WordId> RowsInReach(const Selection& selection) const;

 private:
  size_t rows_;
  CodeTable table_;
  simd::CodeBlocks view_;
};

// Offers each selection every row that could be among its results, in one pass over `codes`.
void ScanAllRows(const Codes& codes, std::span<Selection*> selections);

}  // namespace firth
