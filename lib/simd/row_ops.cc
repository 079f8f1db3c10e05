#include "lib/simd/row_ops.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/simd/row_ops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "lib/simd/reduce-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firth::simd::HWY_NAMESPACE {

// Outputs in a tile: a word and its five negatives. Two inputs by six outputs make twelve sums,
// which with their operands fill AVX2's sixteen registers.
constexpr size_t kTile = 6;

// Writes kLeft x kRight products, row by row, and up to three zeros after them.
template <size_t kLeft, size_t kRight>
HWY_INLINE void DotTile(const float* const* left, const float* const* right, size_t dim,
                        float* products) {
  constexpr size_t kSums = (kLeft * kRight + 3) / 4 * 4;
  Vector sums[kSums];
#pragma GCC unroll 16
  for (size_t i = 0; i < kSums; ++i) sums[i] = InRegister(hn::Zero(Floats()));
  for (size_t at = 0; at < dim; at += kLanes) {
    Vector x[kLeft];
    for (size_t i = 0; i < kLeft; ++i) x[i] = hn::Load(Floats(), left[i] + at);
    for (size_t j = 0; j < kRight; ++j) {
      Vector y = hn::Load(Floats(), right[j] + at);
      // GCC would load it again for each product, and loads are the limit.
      if constexpr (kLeft > 1) y = InRegister(y);
      for (size_t i = 0; i < kLeft; ++i) {
        sums[i * kRight + j] = hn::MulAdd(x[i], y, sums[i * kRight + j]);
      }
    }
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < kSums; i += 4) StoreFourSums(sums + i, products + i);
}

template <size_t kRight>
HWY_INLINE void DotStrip(ConstRows left, const float* const* right, size_t dim, float* products) {
  size_t i = 0;
  for (; i + 2 <= left.size(); i += 2)
    DotTile<2, kRight>(&left[i], right, dim, products + i * kRight);
  if (i < left.size()) DotTile<1, kRight>(&left[i], right, dim, products + i * kRight);
}

// Calls Operation::Run<width>(first, args...) for each tile of `count` rows.
template <class Operation, class... Args>
HWY_INLINE void ForEachTile(size_t count, const Args&... args) {
  size_t first = 0;
  for (; first + kTile <= count; first += kTile) Operation::template Run<kTile>(first, args...);
  switch (count - first) {
    case 1:
      return Operation::template Run<1>(first, args...);
    case 2:
      return Operation::template Run<2>(first, args...);
    case 3:
      return Operation::template Run<3>(first, args...);
    case 4:
      return Operation::template Run<4>(first, args...);
    case 5:
      return Operation::template Run<5>(first, args...);
    default:
      return;
  }
}

struct ProductTile {
  template <size_t kWidth>
  static void Run(size_t first, ConstRows left, ConstRows right, size_t dim, float* products) {
    for (size_t i = 0; i < left.size(); i += 2) {
      const ConstRows pair = left.subspan(i, std::min<size_t>(2, left.size() - i));
      float tile[2 * kTile];
      DotStrip<kWidth>(pair, &right[first], dim, tile);
      for (size_t j = 0; j < pair.size(); ++j) {
        std::copy_n(tile + j * kWidth, kWidth, products + (i + j) * right.size() + first);
      }
    }
  }
};

void DotProducts(ConstRows left, ConstRows right, size_t dim, float* products) {
  ForEachTile<ProductTile>(right.size(), left, right, dim, products);
}

// Scores and their signs are laid out tile by tile, and within a tile input by input.
struct ScoreTile {
  template <size_t kWidth>
  static void Run(size_t first, const LogisticStep& step, float* scores, float* signs) {
    const size_t start = first * step.inputs.size();
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      std::memcpy(signs + start + i * kWidth, step.signs + first, kWidth * sizeof(float));
    }
    DotStrip<kWidth>(step.inputs, &step.outputs[first], step.dim, scores + start);
  }
};

// Turns each score into its coefficient in the update, rate * sign * sigmoid(-sign * score), and
// returns the loss. With m = sign * score and e = exp(-|m|), a term of the loss is
// max(-m, 0) + log(1 + e); the factors 1 + e are multiplied so that one logarithm serves many.
HWY_INLINE float ScoresToCoefficients(size_t count, float rate, const float* signs, float* scores) {
  constexpr size_t kFactorsPerLog = 64;  // Each is at most 2.
  const Floats d;
  const Vector one = hn::Set(d, 1.0F);
  Vector loss = hn::Zero(d);
  for (size_t at = 0; at < count;) {
    Vector product = one;
    for (const size_t end = std::min(count, at + kFactorsPerLog * kLanes); at < end; at += kLanes) {
      const auto live = hn::FirstN(d, count - at);
      const Vector sign = hn::LoadU(d, signs + at);
      const Vector margin = hn::IfThenElseZero(live, hn::Mul(sign, hn::LoadU(d, scores + at)));
      const Vector size = hn::Abs(margin);
      // The cap keeps the coefficients clear of subnormal numbers, which are slow.
      const Vector e = hn::Exp(d, hn::Neg(hn::Min(size, hn::Set(d, 30.0F))));
      const Vector sum = hn::Add(one, e);
      const Vector miss = hn::Div(hn::IfThenElse(hn::Lt(margin, hn::Zero(d)), one, e), sum);
      hn::StoreU(hn::Mul(miss, hn::Mul(sign, hn::Set(d, rate))), d, scores + at);
      loss = hn::MulAdd(hn::Set(d, 0.5F), hn::Sub(size, margin), loss);
      product = hn::Mul(product, hn::IfThenElse(live, sum, one));
    }
    loss = hn::Add(loss, hn::Log(d, product));
  }
  return Total(loss);
}

HWY_INLINE void PrefetchForWrite(const float* address) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm volatile("prefetchw %0" : : "m"(*address));
#else
  __builtin_prefetch(address, 1);
#endif
}

// Called throughout a pass: a burst of prefetches would fill the miss queue and stall.
HWY_INLINE void FetchLine(ConstRows rows, size_t at) {
  if (at % 16 != 0) return;
  for (const float* row : rows) PrefetchForWrite(row + at);
}

// Both gradients in one pass, a vector's width at a time, so each row is read and written once.
struct UpdateTile {
  template <size_t kWidth>
  static void Run(size_t first, const LogisticStep& step, const float* all_coefficients) {
    const Floats d;
    const Rows inputs = step.inputs;
    const ConstRows upcoming = first == 0 ? step.upcoming : ConstRows();
    const size_t dim = step.dim;
    float* outputs[kWidth];
    std::copy_n(&step.outputs[first], kWidth, outputs);
    for (size_t at = 0; at < dim; at += kLanes) {
      FetchLine(upcoming, at);
      Vector output[kWidth];
      Vector change[kWidth];
      for (size_t j = 0; j < kWidth; ++j) {
        output[j] = hn::Load(d, outputs[j] + at);
        change[j] = hn::Zero(d);
      }
      const float* coefficients = all_coefficients + first * inputs.size();
      for (float* row : inputs) {
        const Vector input = hn::Load(d, row + at);
        Vector moved = input;
        for (size_t j = 0; j < kWidth; ++j) {
          const Vector coefficient = hn::Set(d, *coefficients++);
          moved = hn::MulAdd(coefficient, output[j], moved);
          change[j] = hn::MulAdd(coefficient, input, change[j]);
        }
        hn::Store(moved, d, row + at);
      }
      for (size_t j = 0; j < kWidth; ++j) {
        hn::Store(hn::Add(hn::Load(d, outputs[j] + at), change[j]), d, outputs[j] + at);
      }
    }
  }
};

// With one input, as in CBOW, the coefficients stay in registers and no change is summed.
struct SingleUpdateTile {
  template <size_t kWidth>
  static void Run(size_t first, const LogisticStep& step, const float* all_coefficients) {
    const Floats d;
    const ConstRows upcoming = first == 0 ? step.upcoming : ConstRows();
    float* row = step.inputs[0];
    float* outputs[kWidth];
    Vector coefficients[kWidth];
#pragma GCC unroll 8
    for (size_t j = 0; j < kWidth; ++j) {
      outputs[j] = step.outputs[first + j];
      coefficients[j] = hn::Set(d, all_coefficients[first + j]);
    }
    for (size_t at = 0, dim = step.dim; at < dim; at += kLanes) {
      FetchLine(upcoming, at);
      const Vector input = hn::Load(d, row + at);
      Vector moved = input;
#pragma GCC unroll 8
      for (size_t j = 0; j < kWidth; ++j) {
        const Vector output = hn::Load(d, outputs[j] + at);
        moved = hn::MulAdd(coefficients[j], output, moved);
        hn::Store(hn::MulAdd(coefficients[j], input, output), d, outputs[j] + at);
      }
      hn::Store(moved, d, row + at);
    }
  }
};

float TakeStep(const LogisticStep& step) {
  float* scores = step.scratch;
  float* signs = scores + LogisticScratchFloats(step.inputs.size(), step.outputs.size()) / 2;
  ForEachTile<ScoreTile>(step.outputs.size(), step, scores, signs);
  const float loss =
      ScoresToCoefficients(step.inputs.size() * step.outputs.size(), step.rate, signs, scores);
  if (step.inputs.size() == 1) {
    ForEachTile<SingleUpdateTile>(step.outputs.size(), step, scores);
  } else {
    ForEachTile<UpdateTile>(step.outputs.size(), step, scores);
  }
  return loss;
}

template <size_t kVectors>
HWY_INLINE void FetchStrip(ConstRows rows, size_t index, size_t at) {
  if (index >= rows.size()) return;
#pragma GCC unroll 8
  for (size_t line = 0; line < kVectors * kLanes; line += 16)
    PrefetchForWrite(rows[index] + at + line);
}

// In these two, `others` are the rows' weights, or else rows to fetch.
template <bool kWeighted>
struct AverageStrip {
  template <size_t kVectors>
  static HWY_INLINE void Run(size_t at, ConstRows rows, ConstRows others, Rows means) {
    const Floats d;
    Vector sums[kVectors];
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::Zero(d);
    for (size_t i = 0; i < rows.size(); ++i) {
      const float* row = rows[i] + at;
      const float* weight = kWeighted ? others[i] + at : nullptr;
      if constexpr (!kWeighted) FetchStrip<kVectors>(others, i, at);
#pragma GCC unroll 16
      for (size_t v = 0; v < kVectors; ++v) {
        const Vector value = hn::Load(d, row + v * kLanes);
        sums[v] = kWeighted ? hn::MulAdd(value, hn::Load(d, weight + v * kLanes), sums[v])
                            : hn::Add(value, sums[v]);
      }
    }
    const Vector share = hn::Set(d, 1.0F / static_cast<float>(rows.size()));
    for (float* mean : means) {
#pragma GCC unroll 16
      for (size_t v = 0; v < kVectors; ++v)
        hn::Store(hn::Mul(share, sums[v]), d, mean + at + v * kLanes);
    }
  }
};

void AverageRows(ConstRows rows, size_t dim, Rows means, ConstRows upcoming) {
  ForEachStrip<AverageStrip<false>>(dim, rows, upcoming, means);
}

void AverageProducts(ConstRows rows, ConstRows weights, size_t dim, Rows means) {
  ForEachStrip<AverageStrip<true>>(dim, rows, weights, means);
}

template <bool kWeighted>
struct DifferenceStrip {
  template <size_t kVectors>
  static HWY_INLINE void Run(size_t at, const float* after, const float* before, float scale,
                             ConstRows others, Rows rows, const float* shares) {
    const Floats d;
    Vector change[kVectors];
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) {
      change[v] =
          hn::Sub(hn::Load(d, after + at + v * kLanes), hn::Load(d, before + at + v * kLanes));
      if constexpr (kWeighted) change[v] = hn::Mul(change[v], hn::Set(d, scale));
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      float* row = rows[i] + at;
      const float* weight = kWeighted ? others[i] + at : nullptr;
      if constexpr (!kWeighted) FetchStrip<kVectors>(others, i, at);
      const Vector share = hn::Set(d, shares == nullptr ? 1 : shares[i]);
#pragma GCC unroll 16
      for (size_t v = 0; v < kVectors; ++v) {
        const Vector factor = kWeighted ? hn::Load(d, weight + v * kLanes) : share;
        hn::Store(hn::MulAdd(change[v], factor, hn::Load(d, row + v * kLanes)), d,
                  row + v * kLanes);
      }
    }
  }
};

void AddDifference(const float* after, const float* before, size_t dim, Rows rows,
                   const ConstRows& upcoming, const float* shares) {
  constexpr float kWhole = 1;
  ForEachStrip<DifferenceStrip<false>>(dim, after, before, kWhole, upcoming, rows, shares);
}

void AddWeightedDifference(const float* after, const float* before, size_t dim, float scale,
                           ConstRows weights, Rows rows) {
  constexpr const float* kNoShares = nullptr;
  ForEachStrip<DifferenceStrip<true>>(dim, after, before, scale, weights, rows, kNoShares);
}

}  // namespace firth::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firth::simd {

HWY_EXPORT(DotProducts);
HWY_EXPORT(AverageRows);
HWY_EXPORT(AddDifference);
HWY_EXPORT(AverageProducts);
HWY_EXPORT(AddWeightedDifference);
HWY_EXPORT(TakeStep);

void DotProducts(ConstRows left, ConstRows right, size_t dim, float* products) {
  HWY_DYNAMIC_DISPATCH(DotProducts)(left, right, dim, products);
}

void AverageRows(ConstRows rows, size_t dim, Rows means, ConstRows upcoming) {
  HWY_DYNAMIC_DISPATCH(AverageRows)(rows, dim, means, upcoming);
}

void AddDifference(const float* after, const float* before, size_t dim, Rows rows,
                   const ConstRows& upcoming, const float* shares) {
  HWY_DYNAMIC_DISPATCH(AddDifference)(after, before, dim, rows, upcoming, shares);
}

void AverageProducts(ConstRows rows, ConstRows weights, size_t dim, Rows means) {
  HWY_DYNAMIC_DISPATCH(AverageProducts)(rows, weights, dim, means);
}

void AddWeightedDifference(const float* after, const float* before, size_t dim, float scale,
                           ConstRows weights, Rows rows) {
  HWY_DYNAMIC_DISPATCH(AddWeightedDifference)(after, before, dim, scale, weights, rows);
}

float TakeStep(const LogisticStep& step) { return HWY_DYNAMIC_DISPATCH(TakeStep)(step); }

}  // namespace firth::simd
#endif
