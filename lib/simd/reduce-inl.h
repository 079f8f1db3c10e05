// The float vector that the kernels share, and the ways they walk and sum it. Included once for
// each target.
#if defined(FIRTH_SIMD_REDUCE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FIRTH_SIMD_REDUCE_INL_H
#undef FIRTH_SIMD_REDUCE_INL_H
#else
#define FIRTH_SIMD_REDUCE_INL_H
#endif

#include <algorithm>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// No wider than the cache line to which Matrix pads its rows.
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr size_t kLanes = hn::MaxLanes(Floats());

// The same vector, which the compiler must hold in a register at this point.
template <class V>
HWY_INLINE V InRegister(V v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  auto raw = v.raw;
  asm volatile("" : "+v"(raw));
  return V{raw};
#else
  return v;
#endif
}

// The widest strip of cache lines whose vectors all stay in registers.
constexpr size_t kStripLines = std::clamp<size_t>(14 * kLanes / 16, 1, 7);

template <class Operation, size_t kLines, class... Args>
HWY_INLINE void RunStrip(size_t lines, Args&... args) {
  if constexpr (kLines > 1) {
    if (lines < kLines) return RunStrip<Operation, kLines - 1>(lines, args...);
  }
  Operation::template Run<kLines * 16 / kLanes>(args...);
}

// Covers a padded row of `dim` floats with Operation::Run<vectors>(first float, args...).
template <class Operation, class... Args>
HWY_INLINE void ForEachStrip(size_t dim, Args&... args) {
  for (size_t at = 0; at < dim; at += 16 * kStripLines)
    RunStrip<Operation, kStripLines>((dim - at + 15) / 16, at, args...);
}

HWY_INLINE float Total(Vector v) { return hn::GetLane(hn::SumOfLanes(Floats(), v)); }

#if HWY_TARGET != HWY_SCALAR
template <class D>
HWY_INLINE auto AddBlocks(D /*d*/, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return v;
  } else {
    const hn::Half<D> half;
    return AddBlocks(half, hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}
#endif

// sums[i] = the sum of the lanes of v[i], for four vectors. Transposing shares the additions.
HWY_INLINE void StoreFourSums(const Vector* v, float* sums) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t i = 0; i < 4; ++i) sums[i] = hn::GetLane(v[i]);
#else
  const Floats d;
  const hn::Repartition<uint64_t, Floats> pairs;
  const auto ab = hn::BitCast(
      pairs, hn::Add(hn::InterleaveLower(d, v[0], v[1]), hn::InterleaveUpper(d, v[0], v[1])));
  const auto cd = hn::BitCast(
      pairs, hn::Add(hn::InterleaveLower(d, v[2], v[3]), hn::InterleaveUpper(d, v[2], v[3])));
  const auto blocks = hn::Add(hn::BitCast(d, hn::InterleaveLower(pairs, ab, cd)),
                              hn::BitCast(d, hn::InterleaveUpper(pairs, ab, cd)));
  hn::StoreU(AddBlocks(d, blocks), hn::Full128<float>(), sums);
#endif
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
