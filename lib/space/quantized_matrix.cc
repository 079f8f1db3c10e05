#include "lib/space/quantized_matrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "lib/base/machine.h"
#include "lib/base/parallel.h"

namespace firth {
namespace {

using Precision = QuantizedMatrix::Precision;

Array<uint64_t> ShapeArray(size_t rows, size_t columns, size_t stride, Precision precision) {
  return Array<uint64_t>::Copy(
      std::array<uint64_t, 4>{rows, columns, stride, static_cast<uint64_t>(precision)});
}

// Each row's largest value becomes the largest integer, and the others are rounded to the nearest.
template <typename Integer>
Array<std::byte> Quantize(size_t columns, size_t threads, QuantizedMatrix::Fill fill,
                          Buffer<float>& scales) {
  constexpr double kMost = std::numeric_limits<Integer>::max();
  Buffer<Integer> integers(scales.size() * columns);
  ParallelFor(threads, scales.size(), 256, [&](size_t begin, size_t end) {
    std::vector<float> values(columns);
    for (size_t row = begin; row < end; ++row) {
      fill(row, values);
      float largest = 0;
      for (const float value : values) largest = std::max(largest, std::abs(value));
      scales[row] = largest / kMost;
      const double factor = largest > 0 ? kMost / largest : 0;
      std::ranges::transform(values, &integers[row * columns], [=](float value) {
        return static_cast<Integer>(value * factor + std::copysign(0.5, value));
      });
    }
  });
  return Array(std::move(integers)).template As<std::byte>();
}

template <typename Value>
std::vector<float> Scaled(std::span<const std::byte> bytes, float scale) {
  std::vector<float> row(bytes.size() / sizeof(Value));
  const auto* values = reinterpret_cast<const Value*>(bytes.data());
  for (size_t i = 0; i < row.size(); ++i) row[i] = scale * values[i];
  return row;
}

}  // namespace

QuantizedMatrix::QuantizedMatrix(Matrix matrix) {
  SetShape(ShapeArray(matrix.rows(), matrix.columns(), matrix.stride(), Precision::kFloat));
  const auto owner = std::make_shared<const Matrix>(std::move(matrix));
  values_ = Array<float>({owner->data(), rows_ * stride_}, owner).As<std::byte>();
}

QuantizedMatrix::QuantizedMatrix(const Matrix& matrix, Precision precision) {
  if (precision == Precision::kFloat) {
    SetShape(ShapeArray(matrix.rows(), matrix.columns(), matrix.stride(), precision));
    values_ = Array<float>::Copy({matrix.data(), rows_ * stride_}).As<std::byte>();
    return;
  }
  *this = QuantizedMatrix(
      matrix.rows(), matrix.columns(), precision, AvailableCores(),
      [&](size_t row, std::span<float> values) { std::ranges::copy(matrix[row], values.begin()); });
}

QuantizedMatrix::QuantizedMatrix(size_t rows, size_t columns, Precision precision, size_t threads,
                                 Fill fill) {
  SetShape(ShapeArray(rows, columns, columns, precision));
  Buffer<float> scales(rows);
  values_ = precision == Precision::kInt8 ? Quantize<int8_t>(columns, threads, fill, scales)
                                          : Quantize<int16_t>(columns, threads, fill, scales);
  scales_ = Array(std::move(scales));
}

void QuantizedMatrix::SetShape(Array<uint64_t> shape) {
  shape_ = std::move(shape);
  rows_ = shape_[0];
  columns_ = shape_[1];
  stride_ = shape_[2];
  precision_ = static_cast<Precision>(shape_[3]);
}

StatusOr<QuantizedMatrix> QuantizedMatrix::Open(const Part& part, const std::string& name) {
  QuantizedMatrix matrix;
  FIRTH_ASSIGN_OR_RETURN(const auto shape, part.Get<uint64_t>(name + ".shape"));
  FIRTH_ASSIGN_OR_RETURN(matrix.values_, part.Get<std::byte>(name + ".values"));
  FIRTH_ASSIGN_OR_RETURN(matrix.scales_, part.Get<float>(name + ".scales"));
  if (shape.size() == 4) matrix.SetShape(shape);
  if (matrix.values_.size() ==
      matrix.rows_ * matrix.stride_ * static_cast<size_t>(matrix.precision_))
    return matrix;
  return Error(StatusCode::kDataLoss, "the stored {} have the wrong shape", name);
}

void QuantizedMatrix::Save(const std::string& name, Part& part) const {
  part.Put(name + ".shape", shape_);
  part.Put(name + ".values", values_);
  part.Put(name + ".scales", scales_);
}

std::vector<float> QuantizedMatrix::operator[](size_t row) const {
  const auto width = static_cast<size_t>(precision_);
  const std::span<const std::byte> bytes = values_.subspan(row * stride_ * width, columns_ * width);
  if (precision_ == Precision::kFloat) return Scaled<float>(bytes, 1);
  return precision_ == Precision::kInt8 ? Scaled<int8_t>(bytes, scales_[row])
                                        : Scaled<int16_t>(bytes, scales_[row]);
}

Matrix QuantizedMatrix::ToMatrix() const {
  Matrix matrix(rows_, columns_);
  for (size_t row = 0; row < rows_; ++row) std::ranges::copy((*this)[row], matrix.data(row));
  return matrix;
}

std::vector<float> QuantizedMatrix::Dots(std::span<const uint32_t> rows,
                                         std::span<const float> vector) const {
  std::vector<float> products(rows.size());
  std::array<simd::ByteRow, 512> batch;
  for (size_t first = 0; first < rows.size(); first += batch.size()) {
    const size_t count = std::min(batch.size(), rows.size() - first);
    for (size_t i = 0; i < count; ++i) batch[i] = Bytes(rows[first + i]);
    simd::DotByteRows({batch.data(), count}, std::array{vector.data()}, columns_, &products[first]);
  }
  return products;
}

QuantizedMatrix QuantizedMatrix::Reordered(std::span<const uint32_t> rows) const {
  Buffer<int8_t> values(rows.size() * stride_);
  Buffer<float> scales(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const simd::ByteRow row = Bytes(rows[i]);
    std::copy_n(row.values, stride_, &values[i * stride_]);
    scales[i] = row.scale;
  }
  QuantizedMatrix reordered;
  reordered.SetShape(ShapeArray(rows.size(), columns_, stride_, precision_));
  reordered.values_ = Array(std::move(values)).As<std::byte>();
  reordered.scales_ = Array(std::move(scales));
  return reordered;
}

std::vector<float> Expanded(simd::ByteRow row, size_t dimension) {
  return Scaled<int8_t>(std::as_bytes(std::span(row.values, dimension)), row.scale);
}

}  // namespace firth
