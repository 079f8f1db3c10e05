// Arithmetic on vectors of any length and alignment, chosen for the CPU at run time.
#pragma once

#include <cstddef>
#include <span>

namespace firth::simd {

// Summed in double, so no finite floats overflow and both orders of the operands agree.
double Dot(std::span<const float> a, std::span<const float> b);
double SquaredDistance(std::span<const float> a, std::span<const float> b);

// sum += scale * addend
void AddScaled(float scale, std::span<const float> addend, std::span<float> sum);

bool AllFinite(std::span<const float> values);

// The first place of the highest value. There is at least one, and none is NaN.
size_t IndexOfMax(std::span<const float> values);

// The instruction set in use, such as "AVX2".
const char* TargetName();

}  // namespace firth::simd
