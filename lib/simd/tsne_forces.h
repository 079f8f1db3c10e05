#pragma once

#include <array>
#include <cstddef>

namespace firth::simd {

// Sums over the other points j, with d = y_i - y_j and k = 1 / (1 + |d|^2).
struct TsneForces {
  std::array<float, 2> attraction;  // p_ij k d
  std::array<float, 2> repulsion;   // k^2 d
  float kernel_sum;                 // k
};

// The three arrays are Matrix rows of `count` values.
TsneForces SumTsneForces(const float* xs, const float* ys, const float* affinities, size_t count,
                         size_t i);

}  // namespace firth::simd
