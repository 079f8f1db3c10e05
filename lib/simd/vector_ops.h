// Arithmetic on vectors of any length and alignment, chosen for the CPU at run time.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

namespace firth::simd {

// Summed in double, so no finite floats overflow and both orders of the operands agree.
double Dot(std::span<const float> a, std::span<const float> b);
double SquaredDistance(std::span<const float> a, std::span<const float> b);

// sum += scale * addend
void AddScaled(float scale, std::span<const float> addend, std::span<float> sum);

// A zero vector stays zero.
inline void ScaleToUnitLength(std::span<float> values) {
  const double length = std::sqrt(Dot(values, values));
  if (length == 0) return;
  for (float& value : values) value /= length;
}

bool AllFinite(std::span<const float> values);

// The first place of the highest value. There is at least one, and none is NaN.
size_t IndexOfMax(std::span<const float> values);

// The instruction set in use, such as "AVX2".
const char* TargetName();

}  // namespace firth::simd
