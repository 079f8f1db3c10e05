#pragma once

#include <cstddef>

namespace firth {

constexpr size_t CeilDiv(size_t value, size_t step) { return (value + step - 1) / step; }
constexpr size_t RoundUp(size_t value, size_t step) { return CeilDiv(value, step) * step; }

}  // namespace firth
