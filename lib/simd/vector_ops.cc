#include "lib/simd/vector_ops.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/vector_ops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <bool kDifference>
HWY_INLINE double SumOfProducts(std::span<const float> a, std::span<const float> b) {
  constexpr size_t kChains = 4;
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> narrow;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<decltype(d)> sums[kChains] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  size_t i = 0;
  const auto add_next = [&](hn::Vec<decltype(d)>& sum) HWY_ATTR {
    auto x = hn::PromoteTo(d, hn::LoadU(narrow, a.data() + i));
    auto y = hn::PromoteTo(d, hn::LoadU(narrow, b.data() + i));
    if constexpr (kDifference) x = y = hn::Sub(x, y);
    sum = hn::MulAdd(x, y, sum);
    i += lanes;
  };
  while (i + kChains * lanes <= a.size()) {
    for (auto& sum : sums) add_next(sum);
  }
  while (i + lanes <= a.size()) add_next(sums[0]);
  double total =
      hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]))));
  for (; i < a.size(); ++i) {
    const double x = a[i];
    total += kDifference ? (x - b[i]) * (x - b[i]) : x * b[i];
  }
  return total;
}

double Dot(std::span<const float> a, std::span<const float> b) {
  return SumOfProducts<false>(a, b);
}

double SquaredDistance(std::span<const float> a, std::span<const float> b) {
  return SumOfProducts<true>(a, b);
}

void AddScaled(float scale, std::span<const float> addend, std::span<float> sum) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= sum.size(); i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, addend.data() + i);
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), x, hn::LoadU(d, sum.data() + i)), d, sum.data() + i);
  }
  for (; i < sum.size(); ++i) sum[i] += scale * addend[i];
}

size_t IndexOfMax(std::span<const float> values) {
  const hn::ScalableTag<float> d;
  const size_t whole = values.size() - values.size() % hn::Lanes(d);
  auto highest = hn::Set(d, values[0]);
  for (size_t i = 0; i < whole; i += hn::Lanes(d))
    highest = hn::Max(highest, hn::LoadU(d, &values[i]));
  for (const float value : values.subspan(whole)) highest = hn::Max(highest, hn::Set(d, value));
  highest = hn::MaxOfLanes(d, highest);
  size_t i = 0;
  while (i < whole && hn::AllFalse(d, hn::Eq(hn::LoadU(d, &values[i]), highest))) i += hn::Lanes(d);
  while (i + 1 < values.size() && values[i] != hn::GetLane(highest)) ++i;
  return i;
}

const char* TargetName() { return hwy::TargetName(HWY_TARGET); }

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(Dot);
HWY_EXPORT(SquaredDistance);
HWY_EXPORT(AddScaled);
HWY_EXPORT(IndexOfMax);
HWY_EXPORT(TargetName);

double Dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(Dot)(a, b);
}

double SquaredDistance(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(SquaredDistance)(a, b);
}

void AddScaled(float scale, std::span<const float> addend, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddScaled)(scale, addend, sum);
}

size_t IndexOfMax(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(IndexOfMax)(values);
}

bool AllFinite(std::span<const float> values) { return std::isfinite(Dot(values, values)); }

const char* TargetName() { return HWY_DYNAMIC_DISPATCH(TargetName)(); }

}  // namespace firth::simd
#endif
