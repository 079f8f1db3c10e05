#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/simd/sparse_ops.h"

namespace firth {

// Sums one sparse row in a dense array, where an addition is a single indexed store.
class RowAccumulator {
 public:
  explicit RowAccumulator(size_t columns)
      : sums_(columns), touched_(columns + 1), marks_(CeilDiv(columns, 64)) {}

  // `amount` is positive.
  void Add(uint32_t column, double amount) {
    touched_[used_] = column;
    used_ += sums_[column] == 0;
    sums_[column] += amount;
  }

  // Appends the row in order of column, and starts a new one.
  void Drain(std::vector<simd::Cell>& cells) {
    const auto take = [&](uint32_t column) {
      cells.push_back({column, static_cast<float>(std::exchange(sums_[column], 0))});
    };
    const std::span<uint32_t> touched(touched_.data(), std::exchange(used_, 0));
    // Sweeping a bitmap beats sorting unless the row is very sparse.
    if (touched.size() * 32 < marks_.size()) {
      std::ranges::sort(touched);
      std::ranges::for_each(touched, take);
      return;
    }
    for (const uint32_t column : touched) marks_[column / 64] |= uint64_t{1} << (column % 64);
    for (size_t i = 0; i < marks_.size(); ++i) {
      for (; marks_[i] != 0; marks_[i] &= marks_[i] - 1) take(64 * i + std::countr_zero(marks_[i]));
    }
  }

 private:
  std::vector<double> sums_;
  std::vector<uint32_t> touched_;
  std::vector<uint64_t> marks_;
  size_t used_ = 0;
};

}  // namespace firth
