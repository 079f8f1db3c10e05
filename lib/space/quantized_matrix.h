#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/space/part.h"

namespace firth {

// Immutable dense rows that no kernel scans, and that can therefore be kept in fewer bits: as
// signed integers times one float for each row. Cheap to copy.
class QuantizedMatrix {
 public:
  // Stored: the bytes of a value. kFloat keeps every value as it is.
  enum class Precision : uint8_t { kInt8 = 1, kInt16 = 2, kFloat = 4 };

  QuantizedMatrix() = default;
  QuantizedMatrix(Matrix matrix);
  QuantizedMatrix(const Matrix& matrix, Precision precision);

  static StatusOr<QuantizedMatrix> Open(const Part& part, const std::string& name);
  void Save(const std::string& name, Part& part) const;

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  std::vector<float> operator[](size_t row) const;
  Matrix ToMatrix() const;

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

}  // namespace firth
