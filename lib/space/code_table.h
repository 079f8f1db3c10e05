#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "lib/base/matrix.h"
#include "lib/space/part.h"

namespace firth {

// Whether a row of this length can be scaled to length 1 in float. One that cannot gets no bound
// from an index, and so is always scored.
constexpr bool IsScalable(double length) { return length > 1e-30 && length < 1e30; }

// A four-bit copy of dense rows at unit length, an eighth of their size, with each row's rounding
// error. lib/simd/code_scan.h gives the layout. Cheap to copy.
struct CodeTable {
  static CodeTable Encode(const Matrix& rows, std::span<const double> row_lengths, size_t threads);
  static StatusOr<CodeTable> Open(const Part& part, const std::string& name);
  void Save(const std::string& name, Part& part) const;

  // For each component, padded as a Matrix row is.
  Array<float> means;
  Array<float> spreads;

  Array<uint8_t> codes;
  Array<float> longest_code;  // One number: the greatest length of a row's (codes - 7.5).

  // For each row, padded to whole blocks.
  Array<float> steps;
  Array<float> errors;
  Array<float> lengths;
};

}  // namespace firth
