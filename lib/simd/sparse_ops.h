#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace firth::simd {

struct Cell {
  uint32_t column;
  float value;
};

// sum += value * (row `column` of `matrix`), for the leading cells whose column is below `end`.
// Returns how many those are. `matrix` and `sum` are laid out as Matrix does it.
size_t AddWeightedRows(std::span<const Cell> cells, size_t end, const float* matrix, size_t stride,
                       float* sum);

}  // namespace firth::simd
