#include "lib/simd/sparse_ops.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/sparse_ops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

// The widest strip of cache lines whose sums stay in registers.
constexpr size_t kStripLines = std::clamp<size_t>(14 * kLanes / 16, 1, 7);

template <size_t kLines>
HWY_INLINE size_t AddStrip(size_t lines, std::span<const Cell> cells, size_t end,
                           const float* matrix, size_t stride, float* sum) {
  if constexpr (kLines > 1) {
    if (lines < kLines) return AddStrip<kLines - 1>(lines, cells, end, matrix, stride, sum);
  }
  constexpr size_t kVectors = kLines * 16 / kLanes;
  constexpr size_t kCellsAhead = 6;
  const Floats d;
  hn::Vec<Floats> sums[kVectors];
#pragma GCC unroll 16
  for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::Load(d, sum + v * kLanes);
  size_t i = 0;
  for (; i < cells.size() && cells[i].column < end; ++i) {
    const float* later =
        matrix + cells[std::min(i + kCellsAhead, cells.size() - 1)].column * stride;
    for (size_t line = 0; line < kLines; ++line) __builtin_prefetch(later + 16 * line);
    const float* row = matrix + cells[i].column * stride;
    const auto weight = hn::Set(d, cells[i].value);
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(weight, hn::Load(d, row + v * kLanes), sums[v]);
    }
  }
#pragma GCC unroll 16
  for (size_t v = 0; v < kVectors; ++v) hn::Store(sums[v], d, sum + v * kLanes);
  return i;
}

size_t AddWeightedRows(std::span<const Cell> cells, size_t end, const float* matrix, size_t stride,
                       float* sum) {
  if (cells.empty() || cells[0].column >= end) return 0;
  size_t used = 0;
  for (size_t at = 0; at < stride; at += 16 * kStripLines) {
    used = AddStrip<kStripLines>((stride - at) / 16, cells, end, matrix + at, stride, sum + at);
  }
  return used;
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(AddWeightedRows);

size_t AddWeightedRows(std::span<const Cell> cells, size_t end, const float* matrix, size_t stride,
                       float* sum) {
  return HWY_DYNAMIC_DISPATCH(AddWeightedRows)(cells, end, matrix, stride, sum);
}

}  // namespace firth::simd
#endif
