#include "lib/index/exact/products.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace firth {

void MultiplyFactors(std::span<const Factor> factors, bool farthest, std::span<float> keys) {
  std::array<float, kMostProducts> divisors;
  std::fill_n(divisors.begin(), keys.size(), 1);
  std::ranges::fill(keys, farthest ? -1 : 1);
  for (const Factor factor : factors) {
    float* products = factor.divides ? divisors.data() : keys.data();
    for (size_t i = 0; i < keys.size(); ++i)
      products[i] *= std::max(0.5F * (factor.cosines[i] + (1 + factor.shift)), 0.0F);
  }
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] /= divisors[i] + static_cast<float>(kCosMulEpsilon);
}

void ScanProducts(const Codes& codes, Selection& selection) {
  const Query& query = selection.query();
  const size_t terms = query.terms.size();
  // A term that lowers the key needs its cosine bounded from below: minus the bound of its
  // opposite.
  std::vector<float> signs;
  std::vector<std::vector<uint32_t>> weights(terms);
  std::vector<simd::CodeQuery> queries;
  std::vector<float> cosines(terms * kMostProducts);
  std::vector<Factor> factors;
  for (size_t i = 0; i < terms; ++i) {
    const Probe& probe = selection.probe(i);
    signs.push_back(RaisesKey(query.terms[i].weight, query.farthest) ? 1 : -1);
    queries.push_back(codes.Encode(probe.values, signs[i] / probe.length, weights[i]));
    queries[i].every_bound = &cosines[i * kMostProducts];
    factors.push_back({queries[i].every_bound, !(query.terms[i].weight > 0), 0});
  }
  Buffer<uint8_t> scratch(2 * simd::BlockBytes(codes.view().dim));
  std::array<float, kMostProducts> bounds;
  std::array<float, kMostProducts> estimates;
  const size_t rows = std::min(codes.rows(), query.row_limit);
  for (size_t first = 0; first < rows; first += kMostProducts) {
    const size_t count = std::min(kMostProducts, rows - first);
    simd::ScanCodes(codes.view(), first / simd::kBlockRows,
                    CeilDiv(first + count, simd::kBlockRows), queries, scratch.data(), nullptr);
    for (size_t i = 0; i < terms; ++i) {
      for (float& cosine : std::span(queries[i].every_bound, count)) cosine *= signs[i];
    }
    MultiplyFactors(factors, query.farthest, std::span(bounds).first(count));
    const float* errors = codes.view().errors + first;
    for (size_t i = 0; i < terms; ++i) {
      const std::span<float> own(queries[i].every_bound, count);
      std::transform(own.begin(), own.end(), errors, own.begin(),
                     [sign = signs[i]](float bound, float error) { return bound - sign * error; });
    }
    MultiplyFactors(factors, query.farthest, std::span(estimates).first(count));
    for (size_t i = 0; i < count; ++i) selection.Offer(first + i, bounds[i], estimates[i]);
  }
}

}  // namespace firth
