// The kernels for bags of words, against plain loops.
#include "lib/simd/bag_ops.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/random.h"
#include "tests/simd/each_target.h"

namespace firth::simd {
namespace {

class BagKernels : public EachTarget {
 protected:
  std::vector<float> Values(size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = 2 * random_.Centered();
    return values;
  }

  Random random_{1};
};
RUN_ON_EACH_TARGET(BagKernels);

TEST_P(BagKernels, SumWeightedRows) {
  for (const size_t dim : {1, 16, 50, 256, 300}) {
    for (const size_t count : {0, 1, 9}) {
      Matrix matrix(count, dim);
      std::vector<const float*> rows;
      for (size_t i = 0; i < count; ++i) {
        std::ranges::copy(Values(dim), matrix.data(i));
        rows.push_back(matrix.data(i));
      }
      const std::vector<float> weights = Values(count);
      std::vector<float> sum = Values(matrix.stride() + 1);
      SumWeightedRows(rows, weights.data(), dim, &sum[1]);
      for (size_t j = 0; j < dim; ++j) {
        double expected = 0;
        for (size_t i = 0; i < count; ++i) expected += weights[i] * matrix[i][j];
        ASSERT_NEAR(sum[1 + j], expected, 1e-5) << dim << " " << count;
      }
    }
  }
}

TEST_P(BagKernels, DotByteRowsOfAnyShape) {
  for (const size_t dim : {1, 15, 16, 67, 256}) {
    for (size_t height = 0; height < 7; ++height) {
      const size_t width = 1 + random_.Below(9);
      std::vector<int8_t> bytes(height * dim);
      for (int8_t& byte : bytes) byte = static_cast<int8_t>(random_.Next());
      const std::vector<float> floats = Values(width * dim);
      std::vector<ByteRow> left(height);
      std::vector<const float*> right(width);
      for (size_t i = 0; i < height; ++i) left[i] = {&bytes[i * dim], 0.01F * (i + 1)};
      for (size_t j = 0; j < width; ++j) right[j] = &floats[j * dim];
      std::vector<float> products(height * width);
      DotByteRows(left, right, dim, products.data());
      for (size_t k = 0; k < products.size(); ++k) {
        const ByteRow row = left[k / width];
        const double dot = std::inner_product(row.values, row.values + dim, right[k % width], 0.0);
        ASSERT_NEAR(products[k], row.scale * dot, 1e-3) << dim << " " << height << " " << width;
      }
    }
  }
}

TEST_P(BagKernels, TakeLargeValues) {
  const std::vector<float> before = Values(219);
  std::vector<float> values = before;
  std::vector<Cell> found(values.size());
  found.resize(TakeLargeValues(before[5], values, found.data()));
  EXPECT_EQ(values, std::vector<float>(values.size()));
  for (const Cell& cell : found) values[cell.column] += cell.value;
  for (size_t i = 0; i < values.size(); ++i)
    ASSERT_EQ(values[i], before[i] >= before[5] ? before[i] : 0);
}

TEST_P(BagKernels, Softmax) {
  for (const size_t count : {1, 10, 16, 259}) {
    const std::vector<float> before = Values(count);
    std::vector<float> after = before;
    Softmax(4, after);
    double total = 0;
    for (const float value : before) total += std::exp(4.0 * value);
    for (size_t i = 0; i < count; ++i)
      ASSERT_NEAR(after[i], std::exp(4.0 * before[i]) / total, 1e-5);
  }
}

}  // namespace
}  // namespace firth::simd
