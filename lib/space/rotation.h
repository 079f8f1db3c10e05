// A space that was turned onto an earlier version keeps the orthogonal matrix R that did it. Each
// of its vectors is the one that training made, times R.
#pragma once

#include <optional>

#include "lib/base/status.h"
#include "lib/space/space.h"

namespace firth {

constexpr const char* kRotationPart = "rotation";

inline void SaveRotation(Matrix rotation, Space& space) {
  QuantizedMatrix(std::move(rotation)).Save("matrix", space.parts[kRotationPart]);
}

// Nothing for a space that is as training made it.
inline StatusOr<std::optional<QuantizedMatrix>> RotationOf(const Space& space) {
  const auto part = space.parts.find(kRotationPart);
  if (part == space.parts.end()) return std::nullopt;
  return QuantizedMatrix::Open(part->second, "matrix");
}

}  // namespace firth
