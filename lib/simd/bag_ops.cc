#include "lib/simd/bag_ops.h"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/bag_ops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

struct WeightedSum {
  template <size_t kVectors>
  static HWY_INLINE void Run(size_t at, ConstRows rows, const float* weights, float* sum) {
    const Floats d;
    Vector sums[kVectors];
    for (Vector& part : sums) part = hn::Zero(d);
    for (size_t i = 0; i < rows.size(); ++i) {
      const Vector weight = hn::Set(d, weights[i]);
#pragma GCC unroll 16
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] = hn::MulAdd(weight, hn::Load(d, rows[i] + at + v * kLanes), sums[v]);
    }
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, sum + at + v * kLanes);
  }
};

void SumWeightedRows(ConstRows rows, const float* weights, size_t dim, float* sum) {
  ForEachStrip<WeightedSum>(dim, rows, weights, sum);
}

constexpr size_t kByteTile = 4;
// As many rows on the right as leave the tile's sums in registers.
constexpr size_t kFloatTile = kLanes == 16 ? 4 : 2;

// products[j * kByteTile + i] = the integers of left[i] . right[j]
template <size_t kRight>
HWY_INLINE void DotByteTile(const int8_t* const* left, const float* const* right, size_t dim,
                            float* products) {
  const Floats d;
  Vector sums[kRight * kByteTile];
#pragma GCC unroll 16
  for (Vector& sum : sums) sum = InRegister(hn::Zero(d));
  size_t at = 0;
  for (; at + kLanes <= dim; at += kLanes) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kByteTile; ++i) {
      const auto bytes = hn::LoadU(hn::Rebind<int8_t, Floats>(), left[i] + at);
      const Vector x = hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Floats>(), bytes));
#pragma GCC unroll 4
      for (size_t j = 0; j < kRight; ++j) {
        Vector& sum = sums[j * kByteTile + i];
        sum = hn::MulAdd(x, hn::LoadU(d, right[j] + at), sum);
      }
    }
  }
#pragma GCC unroll 4
  for (size_t j = 0; j < kRight; ++j) StoreFourSums(sums + j * kByteTile, products + j * kByteTile);
  for (; at < dim; ++at) {
    for (size_t k = 0; k < kRight * kByteTile; ++k)
      products[k] += left[k % kByteTile][at] * right[k / kByteTile][at];
  }
}

void DotByteRows(std::span<const ByteRow> left, ConstRows right, size_t dim, float* products) {
  constexpr size_t kRowsAhead = 12;
  for (size_t first = 0; first < left.size(); first += kByteTile) {
    const int8_t* tile[kByteTile];
    for (size_t i = 0; i < kByteTile; ++i) {
      tile[i] = left[std::min(first + i, left.size() - 1)].values;
      const int8_t* upcoming = left[std::min(first + i + kRowsAhead, left.size() - 1)].values;
      for (size_t at = 0; at < dim; at += 64) __builtin_prefetch(upcoming + at);
    }
    const size_t height = std::min(kByteTile, left.size() - first);
    for (size_t column = 0, width = 0; column < right.size(); column += width) {
      float sums[kFloatTile * kByteTile];
      const size_t remaining = right.size() - column;
      width = remaining >= kFloatTile ? kFloatTile : std::min<size_t>(remaining, 2);
      if (width == kFloatTile) {
        DotByteTile<kFloatTile>(tile, &right[column], dim, sums);
      } else if (width == 1) {
        DotByteTile<1>(tile, &right[column], dim, sums);
      } else {
        DotByteTile<2>(tile, &right[column], dim, sums);
      }
      for (size_t i = 0; i < height; ++i) {
        for (size_t j = 0; j < width; ++j) {
          products[(first + i) * right.size() + column + j] =
              left[first + i].scale * sums[j * kByteTile + i];
        }
      }
    }
  }
}

size_t TakeLargeValues(float least, std::span<float> values, Cell* found) {
  const Floats d;
  size_t count = 0;
  const auto take = [&](size_t at) HWY_ATTR {
    uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Ge(hn::LoadU(d, &values[at]), hn::Set(d, least)),
                      reinterpret_cast<uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) {
      const auto place = static_cast<uint32_t>(at + std::countr_zero(bits));
      found[count++] = {place, values[place]};
    }
  };
  // Few are large, so one test serves several vectors.
  constexpr size_t kRun = 4 * kLanes;
  size_t at = 0;
  for (; at + kRun <= values.size(); at += kRun) {
    Vector highest = hn::LoadU(d, &values[at]);
    for (size_t i = kLanes; i < kRun; i += kLanes)
      highest = hn::Max(highest, hn::LoadU(d, &values[at + i]));
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Ge(highest, hn::Set(d, least))))) {
      for (size_t i = 0; i < kRun; i += kLanes) take(at + i);
    }
  }
  for (; at + kLanes <= values.size(); at += kLanes) take(at);
  for (; at < values.size(); ++at) {
    if (values[at] >= least) found[count++] = {static_cast<uint32_t>(at), values[at]};
  }
  std::ranges::fill(values, 0);
  return count;
}

void Softmax(float sharpness, std::span<float> values) {
  const Floats d;
  Vector sums = hn::Zero(d);
  size_t at = 0;
  for (; at + kLanes <= values.size(); at += kLanes) {
    const Vector power = hn::Exp(d, hn::Mul(hn::LoadU(d, &values[at]), hn::Set(d, sharpness)));
    hn::StoreU(power, d, &values[at]);
    sums = hn::Add(sums, power);
  }
  float total = Total(sums);
  for (float& value : values.subspan(at)) total += value = std::exp(sharpness * value);
  const float scale = 1 / total;
  for (float& value : values) value *= scale;
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(SumWeightedRows);
HWY_EXPORT(DotByteRows);
HWY_EXPORT(TakeLargeValues);
HWY_EXPORT(Softmax);

size_t TakeLargeValues(float least, std::span<float> values, Cell* found) {
  return HWY_DYNAMIC_DISPATCH(TakeLargeValues)(least, values, found);
}

void SumWeightedRows(ConstRows rows, const float* weights, size_t dim, float* sum) {
  HWY_DYNAMIC_DISPATCH(SumWeightedRows)(rows, weights, dim, sum);
}

void DotByteRows(std::span<const ByteRow> left, ConstRows right, size_t dim, float* products) {
  HWY_DYNAMIC_DISPATCH(DotByteRows)(left, right, dim, products);
}

void Softmax(float sharpness, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(Softmax)(sharpness, values);
}

}  // namespace firth::simd
#endif
