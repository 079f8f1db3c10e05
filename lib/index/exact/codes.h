#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/buffer.h"
#include "lib/index/scoring/selection.h"
#include "lib/simd/code_scan.h"

namespace firth {

// A four-bit copy of dense unit vectors, an eighth of their size, with each row's rounding error.
// By Cauchy-Schwarz, the score of the codes plus the errors bounds the true score from above.
class Codes {
 public:
  Codes(const Scorer& scorer, size_t threads);

  size_t rows() const { return rows_; }
  size_t blocks() const { return CeilDiv(rows_, simd::kBlockRows); }
  simd::CodeBlocks view() const {
    return {codes_.data(), steps_.data(), errors_.data(), lengths_.data(), dimension_};
  }

  // A cosine query, scale * vector, in integers. The result points into `weights`.
  simd::CodeQuery Encode(std::span<const float> vector, double scale,
                         std::vector<uint32_t>& weights) const;
  // The same with a selection's metric and threshold.
  simd::CodeQuery Encode(const Selection& selection, std::vector<uint32_t>& weights) const;

  // How far a row's bound lies above its likely key.
  float Margin(size_t row, const simd::CodeQuery& query) const {
    return query.uses_lengths ? errors_[row] * lengths_[row] : errors_[row];
  }

  // The rows that might reach the selection's threshold as it is now.
  std::vector<WordId> RowsInReach(const Selection& selection) const;

 private:
  void Calibrate(const Scorer& scorer);

  size_t dimension_;
  size_t rows_;
  Matrix statistics_;  // The rows mean, spread and inverse spread of simd::Quantizer.
  float longest_code_ = 0;
  Buffer<uint8_t> codes_;
  Buffer<float> steps_;
  Buffer<float> errors_;
  Buffer<float> lengths_;
};

// Offers each selection every row that could be among its results, in one pass over `codes`.
void ScanAllRows(const Codes& codes, std::span<Selection*> selections);

}  // namespace firth
