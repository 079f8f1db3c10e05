#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/status.h"
#include "lib/space/quantized_matrix.h"

namespace firth {

// An inverted file's partition of some vectors.
struct Partition {
  QuantizedMatrix centers;
  std::vector<uint32_t> order;         // The vectors' numbers, cluster by cluster.
  std::vector<uint32_t> starts = {0};  // Where each cluster begins in `order`, and then its size.
};

// Spherical k-means. A few vectors get no centres, and keep their order.
StatusOr<Partition> PartitionVectors(const QuantizedMatrix& vectors, size_t threads);

}  // namespace firth
