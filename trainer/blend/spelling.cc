#include "trainer/blend/spelling.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "lib/base/random.h"
#include "lib/simd/row_ops.h"
#include "lib/simd/vector_ops.h"
#include "lib/text/subwords.h"

namespace firth {

Spelling::Spelling(const Lexicon& words, const v1::Subwords& subwords)
    : buckets_(subwords.buckets()), gains_(words.size()) {
  for (WordId word = 0; word < words.size(); ++word) {
    std::vector<uint32_t>& own = buckets_of_.emplace_back(SubwordBuckets(words[word], subwords));
    std::ranges::sort(own);
    for (const uint32_t bucket : own)
      gains_[word] += 1.0 * std::ranges::equal_range(own, bucket).size() / own.size();
  }
}

Matrix Spelling::Fit(const Matrix& vectors, std::span<const float> trust) const {
  constexpr int kSweeps = 8;
  const size_t dim = vectors.columns();
  Matrix buckets(buckets_, dim);
  // The dual variables: each bucket is the sum of those of its words.
  Matrix residuals(vectors.rows(), dim);
  Matrix scratch(2, dim);
  const std::span<float> mean = scratch[0];
  const std::span<float> residual = scratch[1];
  std::vector<float*> rows;
  std::vector<WordId> order(vectors.rows());
  std::iota(order.begin(), order.end(), 0);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    Random(sweep).Shuffle(std::span(order));
    for (const WordId word : order) {
      rows.clear();
      for (const uint32_t bucket : buckets_of_[word]) rows.push_back(buckets.data(bucket));
      if (rows.empty()) continue;
      simd::AverageRows(rows, dim, std::array{mean.data()});
      const float gain = gains_[word];
      // What makes it equal trust * (vector - mean), once the mean has moved with it.
      const float share = 1 / (gain + 1 / trust[word]);
      for (size_t i = 0; i < dim; ++i)
        residual[i] = share * (vectors[word][i] - mean[i] + gain * residuals[word][i]);
      simd::AddDifference(residual.data(), residuals.data(word), dim, rows);
      std::ranges::copy(residual, residuals.data(word));
    }
  }
  return buckets;
}

void Spelling::Add(const Matrix& buckets, float share, Matrix& vectors) const {
  for (WordId word = 0; word < vectors.rows(); ++word) {
    const std::vector<uint32_t>& own = buckets_of_[word];
    for (const uint32_t bucket : own)
      simd::AddScaled(share / own.size(), buckets[bucket], vectors[word]);
  }
}

}  // namespace firth
