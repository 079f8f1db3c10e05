#include "trainer/epochs/rank_combiner.h"

#include <algorithm>
#include <bit>

#include "lib/simd/vector_ops.h"

namespace firth {

RankCombiner::RankCombiner(Ranks& ranks, std::vector<Matrix*> matrices)
    : ranks_(ranks), matrices_(std::move(matrices)) {
  for (const Matrix* matrix : matrices_) {
    std::copy_n(matrix->data(), matrix->rows() * matrix->stride(),
                agreed_.emplace_back(matrix->rows(), matrix->columns()).data());
  }
}

void RankCombiner::AfterRound(uint64_t round) {
  constexpr size_t kHotRows = 1024;
  ExchangeRows(kHotRows << std::min(30, std::countr_zero(round)));
}

void RankCombiner::Everything() { ExchangeRows(SIZE_MAX); }

void RankCombiner::ExchangeRows(size_t end) {
  constexpr size_t kMessageFloats = size_t{1} << 17;
  for (size_t m = 0; m < matrices_.size(); ++m) {
    Matrix& matrix = *matrices_[m];
    Matrix& agreed = agreed_[m];
    const size_t width = matrix.columns() + 1;  // A change and its squared length.
    const size_t step = std::max<size_t>(1, kMessageFloats / width);
    for (size_t first = 0; first < std::min(end, matrix.rows()); first += step) {
      const size_t rows = std::min({end, matrix.rows(), first + step}) - first;
      message_.resize(rows * width);
      const auto change_of = [&](size_t i) {
        return std::span(message_).subspan(i * width, width - 1);
      };
      for (size_t i = 0; i < rows; ++i) {
        std::ranges::transform(matrix[first + i], agreed[first + i], change_of(i).begin(),
                               std::minus());
        message_[(i + 1) * width - 1] = simd::Dot(change_of(i), change_of(i));
      }
      ranks_.Sum(message_);
      bytes_ += message_.size() * sizeof(float);
      for (size_t i = 0; i < rows; ++i) {
        const double apart = message_[(i + 1) * width - 1];
        if (apart == 0) continue;
        const double together = simd::Dot(change_of(i), change_of(i));
        const double allowed = std::min(2.0, 1 + (first + i) / 128.0) * apart;
        simd::AddScaled(together > allowed ? allowed / together : 1, change_of(i),
                        agreed[first + i]);
        std::ranges::copy(agreed[first + i], matrix.data(first + i));
      }
    }
  }
}

}  // namespace firth
