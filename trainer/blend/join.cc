#include "trainer/blend/join.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/linalg/dense.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

// Adds `vector`, at length `length`, to `sum`.
void AddAtLength(double length, std::span<const float> vector, std::span<float> sum) {
  const double square = simd::Dot(vector, vector);
  if (square > 0) simd::AddScaled(length / std::sqrt(square), vector, sum);
}

// A matrix's rows as directions from the centre of its first rows, all at length 1. Negative
// sampling gives every vector a common part, which would swamp the join.
class Directions {
 public:
  Directions(const Matrix& matrix, size_t first_rows) : matrix_(matrix), shift_(matrix.columns()) {
    for (size_t row = 0; row < first_rows; ++row)
      AddAtLength(-1.0 / first_rows, matrix[row], shift_);
  }

  std::vector<float> operator[](size_t row) const {
    std::vector<float> centered = shift_;
    AddAtLength(1, matrix_[row], centered);
    return centered;
  }

 private:
  const Matrix& matrix_;
  std::vector<float> shift_;
};

// Each component's factor in the grammar block. Components that the network uses mostly for the two
// adjacent words carry more grammar than those that it spreads over the window.
std::vector<float> GrammarFactors(const Matrix& positions) {
  const size_t middle = positions.rows() / 2;
  std::vector<float> factors(positions.columns());
  for (size_t i = 0; i < factors.size(); ++i) {
    // A component's weights have a mean square of 1.
    const double adjacent =
        std::pow(positions[middle - 1][i], 2) + std::pow(positions[middle][i], 2);
    factors[i] = std::pow(adjacent / positions.rows() + 0.05, 0.25);
  }
  const double scale = std::sqrt(factors.size() / simd::Dot(factors, factors));
  for (float& factor : factors) factor *= scale;
  return factors;
}

// The weight of each matrix in each block of the join: topic input + output, usage input + output,
// and usage input - output. A sum holds what a word shares with its contexts, its meaning; the
// difference holds more of its grammar. Only the usage inputs are made of n-grams, so they weigh
// less in the sum.
constexpr std::array<std::array<double, 4>, 3> kWeights = {{
    {0.42, 0.42, 0, 0},
    {0, 0, 0.65, 0.85},
    {0, 0, 0.58, -0.58},
}};

Matrix JoinRows(std::span<const Directions> sources, std::span<const float> grammar_factors,
                size_t first, size_t rows, size_t threads) {
  const size_t dim = grammar_factors.size();
  Matrix joined(rows, kWeights.size() * dim);
  ParallelFor(threads, rows, 256, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      for (size_t source = 0; source < sources.size(); ++source) {
        const std::vector<float> direction = sources[source][first + i];
        for (size_t block = 0; block < kWeights.size(); ++block)
          AddAtLength(kWeights[block][source], direction, joined[i].subspan(block * dim, dim));
      }
      const std::span<float> grammar = joined[i].last(dim);
      std::ranges::transform(grammar, grammar_factors, grammar.begin(), std::multiplies());
    }
  });
  return joined;
}

}  // namespace

StatusOr<Matrix> JoinMembers(const Space& topic, const Space& usage, size_t threads) {
  const size_t words = topic.outputs.rows();
  const size_t dim = topic.outputs.columns();
  // Most words are rare, and their vectors mostly noise, so the frequent ones choose the axes.
  const size_t frequent = std::min(words, std::clamp<size_t>(words / 4, 5'000, 100'000));
  const std::array sources = {
      Directions(*topic.vectors.dense(), frequent), Directions(topic.outputs, frequent),
      Directions(*usage.vectors.dense(), frequent), Directions(usage.outputs, frequent)};
  const std::vector<float> factors = GrammarFactors(usage.positions);
  SetLinearAlgebraThreads(threads);
  FIRTH_ASSIGN_OR_RETURN(
      Eigenpairs axes,
      LargestEigenpairs(ColumnProducts(JoinRows(sources, factors, 0, frequent, threads)), dim));
  // The strongest axes would outweigh finer differences, so they are turned down a little. The
  // floor is for vocabularies too small to fill every axis.
  const double least = 1e-3 * axes.values[0] + 1e-30;
  std::vector<double> scales = axes.values;
  for (double& scale : scales) scale = std::pow(std::max(scale, least), -0.05);
  ScaleColumns(scales, axes.vectors);
  constexpr size_t kBatchRows = 8192;
  Matrix reduced(words, dim);
  for (size_t first = 0; first < words; first += kBatchRows) {
    const size_t rows = std::min(kBatchRows, words - first);
    const Matrix batch = Product(JoinRows(sources, factors, first, rows, threads), axes.vectors);
    std::copy_n(batch.data(), rows * batch.stride(), reduced.data(first));
  }
  return reduced;
}

}  // namespace firth
