#include "trainer/blend/spelling.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "lib/base/random.h"
#include "lib/simd/row_ops.h"
#include "lib/simd/vector_ops.h"
#include "lib/text/subwords.h"

namespace firth {

Matrix FitSpelling(const Lexicon& words, const v1::Subwords& subwords, const Matrix& vectors,
                   std::span<const float> trust) {
  constexpr int kSweeps = 8;
  const size_t dim = vectors.columns();
  Matrix buckets(subwords.buckets(), dim);
  // The dual variables: each bucket is the sum of those of its words.
  Matrix residuals(words.size(), dim);
  Matrix scratch(2, dim);
  const std::span<float> mean = scratch[0];
  const std::span<float> residual = scratch[1];
  std::vector<float*> rows;
  std::vector<WordId> order(words.size());
  std::iota(order.begin(), order.end(), 0);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    Random(sweep).Shuffle(std::span(order));
    for (const WordId word : order) {
      rows.clear();
      for (const uint32_t bucket : SubwordBuckets(words[word], subwords))
        rows.push_back(buckets.data(bucket));
      if (rows.empty()) continue;
      simd::AverageRows(rows, dim, std::array{mean.data()});
      // The mean moves further than the residual if the word repeats an n-gram.
      float gain = 0;
      std::ranges::sort(rows);
      for (float* row : rows) gain += std::ranges::equal_range(rows, row).size();
      gain /= rows.size();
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

void AddSpelling(const Lexicon& words, const v1::Subwords& subwords, const Matrix& buckets,
                 float share, Matrix& vectors) {
  for (WordId word = 0; word < words.size(); ++word) {
    const std::vector<uint32_t> own = SubwordBuckets(words[word], subwords);
    for (const uint32_t bucket : own)
      simd::AddScaled(share / own.size(), buckets[bucket], vectors[word]);
  }
}

}  // namespace firth
