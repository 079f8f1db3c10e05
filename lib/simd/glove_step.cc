#include "lib/simd/glove_step.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/glove_step.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

// A pair's two cells share no row, so they go through each stage together and hide each other's
// latency. Rows 0 and 1 are the word and context of one cell, and rows 2 and 3 of the other.
HWY_INLINE float FitPair(const GloveModel& model, const GlovePair& pair, const GlovePair& later) {
  const Floats d;
  const size_t ids[4] = {2 * size_t{pair.first}, 2 * size_t{pair.second} + 1,
                         2 * size_t{pair.second}, 2 * size_t{pair.first} + 1};
  float* rows[4];
  for (size_t r = 0; r < 4; ++r) rows[r] = model.vectors + ids[r] * model.stride;
  const float* later_first = model.vectors + 2 * size_t{later.first} * model.stride;
  const float* later_second = model.vectors + 2 * size_t{later.second} * model.stride;
  __builtin_prefetch(model.extras + 2 * size_t{later.first});
  __builtin_prefetch(model.extras + 2 * size_t{later.second});

  const size_t dim = model.dim;
  Vector squares[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  Vector products[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  for (size_t at = 0; at < dim; at += kLanes) {
    __builtin_prefetch(later_first + 2 * at);
    if constexpr (kLanes == 16) __builtin_prefetch(later_first + 2 * at + 16);
    Vector values[4];
    for (size_t r = 0; r < 4; ++r) {
      values[r] = hn::Load(d, rows[r] + at);
      squares[r] = hn::MulAdd(values[r], values[r], squares[r]);
    }
    products[0] = hn::MulAdd(values[0], values[1], products[0]);
    products[1] = hn::MulAdd(values[2], values[3], products[1]);
  }
  float lengths[4];
  float dots[4];
  StoreFourSums(squares, lengths);
  StoreFourSums(products, dots);

  // A word with itself is one cell, met twice here.
  const float weight = pair.first == pair.second ? pair.weight / 2 : pair.weight;
  const float per_component = 1.0F / static_cast<float>(dim);
  float loss = 0;
  float steps[4];
  for (size_t cell = 0; cell < 2; ++cell) {
    const float miss = dots[cell] + model.extras[ids[2 * cell]].bias +
                       model.extras[ids[2 * cell + 1]].bias - pair.log_count;
    loss += weight * miss * miss / 2;
    const float slope = weight * miss;
    for (size_t r = 2 * cell; r < 2 * cell + 2; ++r) {
      GloveExtras& extras = model.extras[ids[r]];
      const float scaled = model.rate * slope;
      extras.vector_squares += scaled * scaled * lengths[r ^ 1] * per_component;
      extras.bias_squares += slope * slope;
      steps[r] = scaled / std::sqrt(extras.vector_squares);
      extras.bias -= slope / std::sqrt(extras.bias_squares);
    }
  }

  for (size_t at = 0; at < dim; at += kLanes) {
    __builtin_prefetch(later_second + 2 * at);
    if constexpr (kLanes == 16) __builtin_prefetch(later_second + 2 * at + 16);
    for (size_t r = 0; r < 4; r += 2) {
      const Vector word = hn::Load(d, rows[r] + at);
      const Vector context = hn::Load(d, rows[r + 1] + at);
      hn::Store(hn::NegMulAdd(hn::Set(d, steps[r]), context, word), d, rows[r] + at);
      hn::Store(hn::NegMulAdd(hn::Set(d, steps[r + 1]), word, context), d, rows[r + 1] + at);
    }
  }
  return loss;
}

double FitPairs(const GloveModel& model, std::span<const GlovePair> pairs) {
  constexpr size_t kPairsAhead = 3;
  double loss = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    loss += FitPair(model, pairs[i], pairs[std::min(i + kPairsAhead, pairs.size() - 1)]);
  }
  return loss;
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(FitPairs);

double FitPairs(const GloveModel& model, std::span<const GlovePair> pairs) {
  return HWY_DYNAMIC_DISPATCH(FitPairs)(model, pairs);
}

}  // namespace firth::simd
#endif
