#include "lib/simd/sparse_ops.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/sparse_ops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

struct WeightedStrip {
  template <size_t kVectors>
  static HWY_INLINE void Run(size_t at, std::span<const Cell> cells, size_t end,
                             const float* matrix, size_t stride, float* sum, size_t& used) {
    constexpr size_t kCellsAhead = 6;
    const Floats d;
    Vector sums[kVectors];
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::Load(d, sum + at + v * kLanes);
    for (used = 0; used < cells.size() && cells[used].column < end; ++used) {
      const float* later =
          matrix + at + cells[std::min(used + kCellsAhead, cells.size() - 1)].column * stride;
      for (size_t i = 0; i < kVectors * kLanes; i += 16) __builtin_prefetch(later + i);
      const float* row = matrix + at + cells[used].column * stride;
      const Vector weight = hn::Set(d, cells[used].value);
#pragma GCC unroll 16
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] = hn::MulAdd(weight, hn::Load(d, row + v * kLanes), sums[v]);
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) hn::Store(sums[v], d, sum + at + v * kLanes);
  }
};

size_t AddWeightedRows(std::span<const Cell> cells, size_t end, const float* matrix, size_t stride,
                       float* sum) {
  size_t used = 0;
  if (!cells.empty() && cells[0].column < end)
    ForEachStrip<WeightedStrip>(stride, cells, end, matrix, stride, sum, used);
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
