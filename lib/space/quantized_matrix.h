#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "lib/base/matrix.h"
#include "lib/simd/bag_ops.h"
#include "lib/space/part.h"

namespace firth {

// Immutable dense rows that need not be exact, and can therefore be kept in fewer bits: as
// signed integers times one float for each row. Cheap to copy.
class QuantizedMatrix {
 public:
  // Stored: the bytes of a value. kFloat keeps every value as it is.
  enum class Precision : uint8_t { kInt8 = 1, kInt16 = 2, kFloat = 4 };

  QuantizedMatrix() = default;
  QuantizedMatrix(Matrix matrix);
  QuantizedMatrix(const Matrix& matrix, Precision precision);
  // Integers of rows that `fill` writes one at a time, so that their floats are never all held.
  using Fill = absl::FunctionRef<void(size_t row, std::span<float> values)>;
  QuantizedMatrix(size_t rows, size_t columns, Precision precision, size_t threads, Fill fill);

  static StatusOr<QuantizedMatrix> Open(const Part& part, const std::string& name);
  void Save(const std::string& name, Part& part) const;

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  Precision precision() const { return precision_; }
  std::vector<float> operator[](size_t row) const;
  Matrix ToMatrix() const;

  // These three need Precision::kInt8.
  simd::ByteRow Bytes(size_t row) const {
    return {reinterpret_cast<const int8_t*>(values_.subspan(row * stride_, stride_).data()),
            scales_[row]};
  }
  std::vector<float> Dots(std::span<const uint32_t> rows, std::span<const float> vector) const;
  QuantizedMatrix Reordered(std::span<const uint32_t> rows) const;

 private:
  void SetShape(Array<uint64_t> shape);

  size_t rows_ = 0;
  size_t columns_ = 0;
  size_t stride_ = 0;
  Precision precision_ = Precision::kFloat;
  Array<uint64_t> shape_;  // The four numbers above.
  Array<std::byte> values_;
  Array<float> scales_;  // Empty for floats.
};

std::vector<float> Expanded(simd::ByteRow row, size_t dimension);

}  // namespace firth
