#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/buffer.h"
#include "lib/simd/code_scan.h"
#include "server/index/selection.h"

namespace firth {

// A four-bit copy of dense unit vectors, an eighth of their size, with each row's rounding error.
// By Cauchy-Schwarz, the score of the codes plus the errors bounds the true score from above.
class Codes {
 public:
  // Slot i holds row order[i], or row i if `order` is empty.
  Codes(const Scorer& scorer, std::span<const WordId> order, size_t threads);

  size_t slots() const { return slots_; }
  size_t blocks() const { return CeilDiv(slots_, simd::kBlockRows); }
  simd::CodeBlocks view() const {
    return {codes_.data(), steps_.data(), errors_.data(), lengths_.data(), dimension_};
  }

  // The selection's query in integers. The result points into `weights`.
  simd::CodeQuery Encode(const Selection& selection, std::vector<uint32_t>& weights) const;

  // How far a slot's bound lies above its likely key.
  float Margin(size_t slot, const simd::CodeQuery& query) const {
    return query.uses_lengths ? errors_[slot] * lengths_[slot] : errors_[slot];
  }

 private:
  void Calibrate(const Scorer& scorer);

  size_t dimension_;
  size_t slots_;
  Matrix statistics_;  // The rows mean, spread and inverse spread of simd::Quantizer.
  float longest_code_ = 0;
  Buffer<uint8_t> codes_;
  Buffer<float> steps_;
  Buffer<float> errors_;
  Buffer<float> lengths_;
};

// Offers each selection every row that could be among its results, in one pass over `codes`, whose
// slots are rows.
void ScanAllRows(const Codes& codes, std::span<Selection*> selections);

}  // namespace firth
