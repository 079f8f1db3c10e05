#pragma once

#include <span>
#include <vector>

#include "lib/index/exact/codes.h"
#include "lib/space/part.h"

namespace firth {

// A copy of Codes with each row's together, so that a row anywhere costs a few cache lines.
class RowCodes {
 public:
  // Slot i holds row order[i]. `codes` must outlive it.
  RowCodes(const Codes& codes, std::span<const WordId> order);
  static StatusOr<RowCodes> Open(const Codes& codes, const Part& part);
  void Save(Part& part) const;

  // Scores slots against one cosine query.
  class Estimator {
   public:
    Estimator(const RowCodes& codes, const Selection& selection);

    // A little more than each slot's likely cosine, so that the true one is rarely higher. Valid
    // until the next call.
    std::span<float> operator()(std::span<const uint32_t> slots);

   private:
    const RowCodes& codes_;
    std::vector<uint16_t> weights_;
    simd::CodeQuery terms_;
    std::vector<float> estimates_;
  };

 private:
  RowCodes(const Codes& codes, Array<uint8_t> records);

  const Codes& codes_;
  size_t dimension_;
  Array<uint8_t> records_;
};

}  // namespace firth
