#include "lib/simd/tsne_forces.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/tsne_forces.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

TsneForces SumTsneForces(const float* xs, const float* ys, const float* affinities, size_t count,
                         size_t i) {
  const Floats d;
  const Vector one = hn::Set(d, 1.0F);
  Vector sums[5] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  for (size_t j = 0; j < count; j += kLanes) {
    const Vector dx = hn::Sub(hn::Set(d, xs[i]), hn::Load(d, xs + j));
    const Vector dy = hn::Sub(hn::Set(d, ys[i]), hn::Load(d, ys + j));
    const Vector kernel = hn::IfThenElseZero(
        hn::FirstN(d, count - j), hn::Div(one, hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, one))));
    const Vector pull = hn::Mul(hn::Load(d, affinities + j), kernel);
    const Vector push = hn::Mul(kernel, kernel);
    sums[0] = hn::MulAdd(pull, dx, sums[0]);
    sums[1] = hn::MulAdd(pull, dy, sums[1]);
    sums[2] = hn::MulAdd(push, dx, sums[2]);
    sums[3] = hn::MulAdd(push, dy, sums[3]);
    sums[4] = hn::Add(sums[4], kernel);
  }
  // The point met itself too, with d = 0 and k = 1.
  return {{Total(sums[0]), Total(sums[1])}, {Total(sums[2]), Total(sums[3])}, Total(sums[4]) - 1};
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(SumTsneForces);

TsneForces SumTsneForces(const float* xs, const float* ys, const float* affinities, size_t count,
                         size_t i) {
  return HWY_DYNAMIC_DISPATCH(SumTsneForces)(xs, ys, affinities, count, i);
}

}  // namespace firth::simd
#endif
