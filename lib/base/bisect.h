// Binary search by index. Unlike iterators, that verifies only the pages of an Array that it reads.
#pragma once

#include <cstddef>

namespace firth {

// The first place in [0, size) where `before` is false. It is true for none after that.
size_t PartitionPoint(size_t size, auto before) {
  size_t low = 0;
  while (low < size) {
    const size_t middle = low + (size - low) / 2;
    if (before(middle)) {
      low = middle + 1;
    } else {
      size = middle;
    }
  }
  return low;
}

size_t LowerBound(const auto& sorted, const auto& key) {
  return PartitionPoint(sorted.size(), [&](size_t i) { return sorted[i] < key; });
}

size_t UpperBound(const auto& sorted, const auto& key) {
  return PartitionPoint(sorted.size(), [&](size_t i) { return !(key < sorted[i]); });
}

}  // namespace firth
