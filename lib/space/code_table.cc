#include "lib/space/code_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/simd/code_scan.h"

namespace firth {
namespace {

enum Statistic : uint8_t { kMean, kSpread, kInverseSpread, kStatistics };

// Covers the rounding of a bound itself, which is computed in float.
constexpr float kFloatSlack = 2e-5F;

constexpr std::array<std::pair<const char*, Array<float> CodeTable::*>, 6> kFloatArrays = {{
    {".means", &CodeTable::means},
    {".spreads", &CodeTable::spreads},
    {".longest_code", &CodeTable::longest_code},
    {".steps", &CodeTable::steps},
    {".errors", &CodeTable::errors},
    {".float_lengths", &CodeTable::lengths},
}};

// Word vectors share a large common part and have a few loud components. Taking out the first and
// evening out the second lowers the error by a quarter.
Matrix Calibrate(const Matrix& rows, std::span<const double> lengths) {
  constexpr size_t kSample = 2048;
  const size_t dimension = rows.columns();
  std::vector<double> sums(dimension);
  std::vector<double> squares(dimension);
  double count = 1e-9;
  for (size_t row = 0; row < rows.rows(); row += CeilDiv(rows.rows(), kSample)) {
    if (lengths[row] == 0) continue;
    ++count;
    const double scale = 1 / lengths[row];
    for (size_t j = 0; j < dimension; ++j) {
      const double value = rows[row][j] * scale;
      sums[j] += value;
      squares[j] += value * value;
    }
  }
  Matrix statistics(kStatistics, dimension);
  for (size_t j = 0; j < dimension; ++j) {
    const double mean = sums[j] / count;
    const double spread = std::sqrt(std::max(squares[j] / count - mean * mean, 1e-4 / dimension));
    statistics[kMean][j] = mean;
    statistics[kSpread][j] = spread;
    statistics[kInverseSpread][j] = 1 / spread;
  }
  return statistics;
}

}  // namespace

CodeTable CodeTable::Encode(const Matrix& rows, std::span<const double> row_lengths,
                            size_t threads) {
  const size_t dimension = rows.columns();
  const size_t blocks = CeilDiv(rows.rows(), simd::kBlockRows);
  const Matrix statistics = Calibrate(rows, row_lengths);
  Buffer<uint8_t> codes(blocks * simd::BlockBytes(dimension));
  Buffer<float> steps(blocks * simd::kBlockRows);
  Buffer<float> errors(steps.size());
  Buffer<float> lengths(steps.size());
  constexpr size_t kGrain = 512 * simd::kBlockRows;
  std::vector<float> longest(CeilDiv(rows.rows(), kGrain) + 1);
  ParallelFor(threads, rows.rows(), kGrain, [&](size_t begin, size_t end) {
    Matrix scratch(1, dimension);
    const simd::Quantizer quantizer{statistics.data(kMean), statistics.data(kSpread),
                                    statistics.data(kInverseSpread), scratch.data(), dimension};
    float longest_here = 0;
    for (size_t row = begin; row < end; ++row) {
      if (row + 2 < end) rows.Prefetch(row + 2);
      const double length = row_lengths[row];
      const bool scalable = IsScalable(length);
      const simd::EncodedRow encoded = simd::EncodeRow(
          quantizer, rows.data(row), scalable ? 1 / length : 0, row % simd::kBlockRows,
          &codes[row / simd::kBlockRows * simd::BlockBytes(dimension)]);
      steps[row] = encoded.step;
      errors[row] = scalable || length == 0 ? encoded.error + kFloatSlack : HUGE_VALF;
      lengths[row] = length;
      longest_here = std::max(longest_here, encoded.code_length);
    }
    longest[begin / kGrain] = longest_here;
  });
  return {.means = Array<float>::Copy({statistics.data(kMean), statistics.stride()}),
          .spreads = Array<float>::Copy({statistics.data(kSpread), statistics.stride()}),
          .codes = Array(std::move(codes)),
          .longest_code = Array<float>::Copy(std::array{std::ranges::max(longest)}),
          .steps = Array(std::move(steps)),
          .errors = Array(std::move(errors)),
          .lengths = Array(std::move(lengths))};
}

StatusOr<CodeTable> CodeTable::Open(const Part& part, const std::string& name) {
  CodeTable table;
  FIRTH_ASSIGN_OR_RETURN(table.codes, part.Get<uint8_t>(name + ".codes"));
  for (const auto& [suffix, member] : kFloatArrays) {
    FIRTH_ASSIGN_OR_RETURN(table.*member, part.Get<float>(name + suffix));
  }
  return table;
}

void CodeTable::Save(const std::string& name, Part& part) const {
  part.Put(name + ".codes", codes);
  for (const auto& [suffix, member] : kFloatArrays) part.Put(name + suffix, this->*member);
}

}  // namespace firth
