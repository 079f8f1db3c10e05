// Each kernel against a plain loop.
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/simd/code_scan.h"
#include "lib/simd/glove_step.h"
#include "lib/simd/row_ops.h"
#include "lib/simd/sparse_ops.h"
#include "lib/simd/tsne_forces.h"
#include "lib/simd/vector_ops.h"
#include "tests/simd/each_target.h"

namespace firth::simd {
namespace {

constexpr std::array<size_t, 9> kDimensions = {1, 2, 7, 16, 17, 50, 100, 129, 300};

Matrix RandomMatrix(size_t rows, size_t columns, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal(0, 1 / std::sqrt(std::sqrt(columns)));
  Matrix matrix(rows, columns);
  for (size_t row = 0; row < rows; ++row)
    std::ranges::generate(matrix[row], [&] { return normal(random); });
  return matrix;
}

std::vector<float*> RowsOf(Matrix& matrix) {
  std::vector<float*> rows(matrix.rows());
  for (size_t row = 0; row < rows.size(); ++row) rows[row] = matrix.data(row);
  return rows;
}

double PlainDot(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += static_cast<double>(a[i]) * b[i];
  return sum;
}

void PlainAdd(double scale, std::span<const float> addend, std::span<float> sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += scale * addend[i];
}

// The padding is compared too: it must stay zero.
void ExpectNear(const Matrix& actual, const Matrix& expected, double tolerance) {
  for (size_t i = 0; i < actual.rows() * actual.stride(); ++i) {
    ASSERT_NEAR(actual.data()[i], expected.data()[i], tolerance)
        << "at " << i << " of width " << actual.columns();
  }
}

class Kernels : public EachTarget {};
RUN_ON_EACH_TARGET(Kernels);

TEST_P(Kernels, RunOnTheChosenTarget) { EXPECT_STREQ(TargetName(), hwy::TargetName(GetParam())); }

TEST_P(Kernels, VectorsOfAnyLengthAndAlignment) {
  const Matrix source = RandomMatrix(2, 140, 1);
  for (size_t size = 0; size < 135; ++size) {
    const auto a = source[0].subspan(size % 5, size);
    const auto b = source[1].subspan(size % 3, size);
    EXPECT_NEAR(Dot(a, b), PlainDot(a, b), 1e-12);
    EXPECT_NEAR(SquaredDistance(a, b), PlainDot(a, a) + PlainDot(b, b) - 2 * PlainDot(a, b), 1e-11);
    Matrix actual = RandomMatrix(1, 140, 2);
    Matrix expected = RandomMatrix(1, 140, 2);
    AddScaled(0.3F, a, actual[0].subspan(1, size));
    PlainAdd(0.3, a, expected[0].subspan(1, size));
    ExpectNear(actual, expected, 1e-6);
  }
}

TEST_P(Kernels, AllFiniteSeesEveryPlace) {
  for (size_t at = 0; at < 70; ++at) {
    std::vector<float> values(70, 3e38F);
    EXPECT_TRUE(AllFinite(values));
    values[at] = at % 2 == 0 ? NAN : -INFINITY;
    EXPECT_FALSE(AllFinite(values));
  }
}

TEST_P(Kernels, IndexOfMaxFindsTheFirst) {
  std::mt19937 random(1);
  for (size_t size = 1; size < 100; ++size) {
    std::vector<float> values(size);
    for (float& value : values) value = -1.0F - random() % size;
    EXPECT_EQ(IndexOfMax(values), std::ranges::max_element(values) - values.begin());
  }
}

TEST_P(Kernels, DotProducts) {
  for (const size_t dim : kDimensions) {
    for (size_t count = 0; count < 15; ++count) {
      Matrix left = RandomMatrix(1 + count % 5, dim, 1);
      Matrix right = RandomMatrix(count, dim, 2);
      std::vector<float> products(left.rows() * count);
      DotProducts(RowsOf(left), RowsOf(right), dim, products.data());
      for (size_t i = 0; i < products.size(); ++i)
        ASSERT_NEAR(products[i], PlainDot(left[i / count], right[i % count]), 1e-5);
    }
  }
}

TEST_P(Kernels, AverageAndSpread) {
  const std::array shares = {0.5F, 1.0F, 0.0F, 0.25F, 0.1F};
  for (const size_t dim : kDimensions) {
    Matrix rows = RandomMatrix(5, dim, 1);
    Matrix expected_rows = RandomMatrix(5, dim, 1);
    Matrix mean = RandomMatrix(1, dim, 2);
    Matrix expected_mean(1, dim);
    const Matrix moved = RandomMatrix(1, dim, 3);
    for (size_t i = 0; i < 5; ++i) PlainAdd(0.2, rows[i], expected_mean[0]);
    for (size_t i = 0; i < 5; ++i) {
      PlainAdd(1 + shares[i], moved[0], expected_rows[i]);
      PlainAdd(-1 - shares[i], expected_mean[0], expected_rows[i]);
    }
    AverageRows(RowsOf(rows), dim, RowsOf(mean));
    AddDifference(moved.data(), mean.data(), dim, RowsOf(rows));
    AddDifference(moved.data(), mean.data(), dim, RowsOf(rows), {}, shares.data());
    ExpectNear(mean, expected_mean, 1e-6);
    ExpectNear(rows, expected_rows, 1e-5);
  }
}

TEST_P(Kernels, WeightedAverageAndSpread) {
  for (const size_t dim : kDimensions) {
    Matrix rows = RandomMatrix(5, dim, 1);
    Matrix expected_rows = RandomMatrix(5, dim, 1);
    Matrix weights = RandomMatrix(5, dim, 2);
    Matrix mean = RandomMatrix(1, dim, 3);
    Matrix expected_mean(1, dim);
    const Matrix moved = RandomMatrix(1, dim, 4);
    for (size_t j = 0; j < dim; ++j) {
      for (size_t i = 0; i < 5; ++i) expected_mean[0][j] += weights[i][j] * rows[i][j] / 5;
      for (size_t i = 0; i < 5; ++i)
        expected_rows[i][j] += 0.3F * weights[i][j] * (moved[0][j] - expected_mean[0][j]);
    }
    AverageProducts(RowsOf(rows), RowsOf(weights), dim, RowsOf(mean));
    AddWeightedDifference(moved.data(), mean.data(), dim, 0.3F, RowsOf(weights), RowsOf(rows));
    ExpectNear(mean, expected_mean, 1e-5);
    ExpectNear(rows, expected_rows, 1e-5);
  }
}

float StepOn(Matrix& inputs, Rows outputs, const std::vector<float>& signs, float rate) {
  std::vector<float> scratch(LogisticScratchFloats(inputs.rows(), outputs.size()));
  return TakeStep(
      {RowsOf(inputs), outputs, signs.data(), outputs, inputs.columns(), rate, scratch.data()});
}

TEST_P(Kernels, LogisticStep) {
  constexpr float kRate = 1e-3F;
  for (const size_t dim : kDimensions) {
    for (size_t count = 1; count < 28; ++count) {
      const size_t window = count == 27 ? 90 : 1 + count % 11;
      Matrix inputs = RandomMatrix(window, dim, 1);
      Matrix outputs = RandomMatrix(count, dim, 2);
      Matrix expected_inputs = RandomMatrix(window, dim, 1);
      Matrix expected_outputs = RandomMatrix(count, dim, 2);
      std::vector<float> signs(count);
      double loss = 0;
      for (size_t j = 0; j < count; ++j) {
        signs[j] = j % 3 == 0 ? 1 : -1;
        for (size_t i = 0; i < window; ++i) {
          const double chance = 1 / (1 + std::exp(-signs[j] * PlainDot(inputs[i], outputs[j])));
          loss -= std::log(chance);
          PlainAdd(kRate * signs[j] * (1 - chance), outputs[j], expected_inputs[i]);
          PlainAdd(kRate * signs[j] * (1 - chance), inputs[i], expected_outputs[j]);
        }
      }
      ASSERT_NEAR(StepOn(inputs, RowsOf(outputs), signs, kRate), loss, 1e-5 * loss + 1e-6);
      // Later tiles see inputs that earlier ones have moved, which is of second order in the rate.
      ExpectNear(inputs, expected_inputs, 5e-6);
      ExpectNear(outputs, expected_outputs, count <= 6 ? 2e-6 : 4e-6 * window + 2e-5);
    }
  }
}

TEST_P(Kernels, ARepeatedOutputTakesBothSteps) {
  Matrix input(1, 3);
  Matrix output(1, 3);
  input[0][1] = 1;
  StepOn(input, std::array{output.data(), output.data()}, {-1, -1}, 1);
  EXPECT_NEAR(output[0][1], -1, 1e-6);
}

TEST_P(Kernels, TheLossShowsAScoreThatIsNotFinite) {
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    Matrix inputs = RandomMatrix(3, 20, 1);
    Matrix outputs = RandomMatrix(2, 20, 2);
    inputs[2][19] = bad;
    EXPECT_FALSE(std::isfinite(StepOn(inputs, RowsOf(outputs), {1, -1}, 0.1F)));
  }
}

TEST_P(Kernels, AddWeightedRowsStopsAtTheEnd) {
  const std::vector<Cell> cells = {{0, 2}, {3, -1}, {4, 0.5F}, {8, 7}};
  for (const size_t dim : kDimensions) {
    const Matrix matrix = RandomMatrix(9, dim, 1);
    Matrix sum = RandomMatrix(1, dim, 2);
    Matrix expected = RandomMatrix(1, dim, 2);
    for (const Cell& cell : std::span(cells).first(3))
      PlainAdd(cell.value, matrix[cell.column], expected[0]);
    EXPECT_EQ(AddWeightedRows({}, 8, matrix.data(), matrix.stride(), sum.data()), 0);
    EXPECT_EQ(AddWeightedRows(cells, 8, matrix.data(), matrix.stride(), sum.data()), 3);
    ExpectNear(sum, expected, 1e-5);
  }
}

TEST_P(Kernels, GloveStepIsAdaGradOnBothCells) {
  constexpr double kRate = 0.05;
  const GlovePair pair{0, 1, 1.5F, 0.7F};
  for (const size_t dim : kDimensions) {
    Matrix vectors = RandomMatrix(4, dim, 1);
    Matrix expected = RandomMatrix(4, dim, 1);
    std::vector<GloveExtras> extras(4, {0.1F, 2, 3});
    std::vector<double> biases(4);
    double loss = 0;
    for (const auto& [row, other] : {std::pair{0, 3}, {3, 0}, {2, 1}, {1, 2}}) {
      const double miss = PlainDot(vectors[row], vectors[other]) + 0.2 - pair.log_count;
      const double slope = pair.weight * miss;
      const double squares =
          3 + std::pow(kRate * slope, 2) * PlainDot(vectors[other], vectors[other]) / dim;
      PlainAdd(-kRate * slope / std::sqrt(squares), vectors[other], expected[row]);
      biases[row] = 0.1 - slope / std::sqrt(2 + slope * slope);
      loss += slope * miss / 4;
    }
    EXPECT_NEAR(FitPairs({vectors.data(), extras.data(), dim, vectors.stride(), kRate}, {&pair, 1}),
                loss, 1e-4);
    ExpectNear(vectors, expected, 1e-5);
    for (size_t row = 0; row < 4; ++row) EXPECT_NEAR(extras[row].bias, biases[row], 1e-5);
  }
}

TEST_P(Kernels, TsneForces) {
  for (const size_t count : kDimensions) {
    const Matrix data = RandomMatrix(3, count, 1);
    const size_t i = count / 2;
    std::array<double, 5> sums = {};
    for (size_t j = 0; j < count; ++j) {
      const std::array<double, 2> apart = {data[0][i] - data[0][j], data[1][i] - data[1][j]};
      const double kernel = j == i ? 0 : 1 / (1 + apart[0] * apart[0] + apart[1] * apart[1]);
      for (size_t axis = 0; axis < 2; ++axis) {
        sums[axis] += data[2][j] * kernel * apart[axis];
        sums[2 + axis] += kernel * kernel * apart[axis];
      }
      sums[4] += kernel;
    }
    const TsneForces forces = SumTsneForces(data.data(0), data.data(1), data.data(2), count, i);
    const std::array actual = {forces.attraction[0], forces.attraction[1], forces.repulsion[0],
                               forces.repulsion[1], forces.kernel_sum};
    for (size_t k = 0; k < sums.size(); ++k) EXPECT_NEAR(actual[k], sums[k], 1e-3);
  }
}

int CodeAt(const Buffer<uint8_t>& codes, size_t dim, size_t row, size_t j) {
  const size_t at = row / kBlockRows * BlockBytes(dim) + j / 4 * 64 + row % kBlockRows * 2 + j % 2;
  return j % 4 < 2 ? codes[at] & 15 : codes[at] >> 4;
}

TEST_P(Kernels, EncodingReportsItsOwnError) {
  for (const size_t dim : kDimensions) {
    const Matrix rows = RandomMatrix(kBlockRows, dim, 1);
    Matrix statistics = RandomMatrix(4, dim, 2);
    std::ranges::fill(statistics[1], 2.0F);
    std::ranges::fill(statistics[2], 0.5F);
    Buffer<uint8_t> codes(BlockBytes(dim));
    for (size_t row = 0; row < kBlockRows; ++row) {
      const EncodedRow encoded = EncodeRow(
          {statistics.data(0), statistics.data(1), statistics.data(2), statistics.data(3), dim},
          rows.data(row), 3, row, codes.data());
      double misses = 0;
      double levels = 0;
      double squares = 0;
      for (size_t j = 0; j < dim; ++j) {
        const double level = CodeAt(codes, dim, row, j) - 7.5;
        const double centered = 3 * rows[row][j] - statistics[0][j];
        misses += std::pow(centered - 2 * encoded.step * level, 2);
        levels += level * level;
        squares += centered * centered;
      }
      EXPECT_NEAR(encoded.error, std::sqrt(misses), 1e-5);
      EXPECT_LT(misses, 0.07 * squares);
      EXPECT_GE(encoded.code_length, std::sqrt(levels) - 1e-4);
    }
  }
}

TEST_P(Kernels, ScanListsExactlyTheRowsAboveTheThreshold) {
  constexpr size_t kRows = 3 * kBlockRows;
  std::mt19937 random(1);
  for (const size_t dim : kDimensions) {
    Buffer<uint8_t> codes(3 * BlockBytes(dim));
    std::ranges::generate(codes, std::ref(random));
    const Matrix per_row = RandomMatrix(3, kRows, dim);
    for (const size_t count : {1, 2, 3, 7, 19, 41}) {
      std::vector<std::vector<uint32_t>> packed(count, std::vector<uint32_t>(2 * CodeGroups(dim)));
      std::vector<CodeQuery> queries;
      std::vector<double> expected(count * kRows);
      for (size_t q = 0; q < count; ++q) {
        std::vector<int> sums(kRows);
        int total = 0;
        for (size_t j = 0; j < dim; ++j) {
          const int weight = static_cast<int>(random() % 201) - 100;
          packed[q][j / 2] |= (weight & 0xFF) * 0x10001U << (j % 2 * 8);
          total += weight;
          for (size_t row = 0; row < kRows; ++row)
            sums[row] += (CodeAt(codes, dim, row, j) - 8) * weight;
        }
        queries.push_back({packed[q].data(), static_cast<int16_t>(-8 * total), q % 2 == 1, 1e-3F,
                           0.2F, 0.1F, 0.3F, 0.05F});
        for (size_t row = 0; row < kRows; ++row) {
          const double bound = per_row[0][row] * (1e-3 * sums[row] + 0.2) + 0.1 + per_row[1][row];
          expected[q * kRows + row] =
              q % 2 == 0 ? bound : per_row[2][row] * (bound - 0.3 * per_row[2][row]);
        }
      }
      Buffer<uint8_t> scratch(2 * BlockBytes(dim));
      std::vector<Candidate> found(count * kRows);
      found.resize(ScanCodes({codes.data(), per_row.data(0), per_row.data(1), per_row.data(2), dim},
                             1, 3, queries, scratch.data(), found.data()));
      for (const Candidate& candidate : found) {
        ASSERT_NEAR(candidate.bound,
                    std::exchange(expected[candidate.query * kRows + candidate.row], -1), 1e-4);
        ASSERT_TRUE(candidate.bound >= 0.05F && candidate.row >= kBlockRows);
      }
      for (size_t i = 0; i < expected.size(); ++i)
        ASSERT_TRUE(i % kRows < kBlockRows || expected[i] < 0.0501);
    }
  }
}

TEST_P(Kernels, RecordsAreEstimatedInAnyOrder) {
  constexpr size_t kRows = 70;
  std::mt19937 random(1);
  for (const size_t dim : kDimensions) {
    const size_t bytes = RecordBytes(dim);
    Buffer<uint8_t> records(kRows * bytes);
    std::ranges::generate(records, std::ref(random));
    std::vector<uint16_t> packed(bytes);
    std::vector<int> sums(kRows);
    int total = 0;
    for (size_t j = 0; j < dim; ++j) {
      const int weight = static_cast<int>(random() % 201) - 100;
      const size_t high = j % 4 / 2;
      packed[high * bytes / 2 + j / 4] |= (weight & 0xFF) << (j % 2 * 8);
      total += weight;
      for (size_t row = 0; row < kRows; ++row)
        sums[row] += ((records[row * bytes + j / 4 * 2 + j % 2] >> 4 * high & 15) - 8) * weight;
    }
    for (size_t row = 0; row < kRows; ++row) {
      const RowTail tail{0.01F * row, -0.5F * row};
      std::memcpy(&records[(row + 1) * bytes - sizeof tail], &tail, sizeof tail);
    }
    const CodeQuery terms{
        .start = static_cast<int16_t>(-8 * total), .slope = 1e-3F, .intercept = 0.2F, .base = 0.1F};
    for (const size_t count : {0, 1, 6, 64, 133}) {
      std::vector<uint32_t> rows(count);
      for (uint32_t& row : rows) row = random() % kRows;
      std::vector<float> estimates(count);
      EstimateRecords(records.data(), dim, rows, {packed.data(), terms}, estimates.data());
      for (size_t i = 0; const uint32_t row : rows)
        ASSERT_NEAR(estimates[i++], 0.01 * row * (1e-3 * sums[row] + 0.2) + 0.1 - 0.5 * row, 1e-4);
    }
  }
}

}  // namespace
}  // namespace firth::simd
