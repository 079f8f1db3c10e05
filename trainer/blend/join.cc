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

// The weight of each matrix in each block of the join: topic input + output, usage input + output,
// and usage input - output. A sum holds what a word shares with its contexts, its meaning; the
// difference holds more of its grammar.
constexpr std::array<std::array<double, 4>, 3> kWeights = {{
    {0.45, 0.45, 0, 0},
    {0, 0, 0.75, 0.75},
    {0, 0, 0.58, -0.58},
}};

Matrix JoinRows(std::span<const Directions> sources, size_t dim, size_t first, size_t rows,
                size_t threads) {
  Matrix joined(rows, kWeights.size() * dim);
  ParallelFor(threads, rows, 256, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      for (size_t source = 0; source < sources.size(); ++source) {
        const std::vector<float> direction = sources[source][first + i];
        for (size_t block = 0; block < kWeights.size(); ++block)
          AddAtLength(kWeights[block][source], direction, joined[i].subspan(block * dim, dim));
      }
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
  SetLinearAlgebraThreads(threads);
  FIRTH_ASSIGN_OR_RETURN(
      const Eigenpairs axes,
      LargestEigenpairs(ColumnProducts(JoinRows(sources, dim, 0, frequent, threads)), dim));
  constexpr size_t kBatchRows = 8192;
  Matrix reduced(words, dim);
  for (size_t first = 0; first < words; first += kBatchRows) {
    const size_t rows = std::min(kBatchRows, words - first);
    const Matrix batch = Product(JoinRows(sources, dim, first, rows, threads), axes.vectors);
    std::copy_n(batch.data(), rows * batch.stride(), reduced.data(first));
  }
  return reduced;
}

}  // namespace firth
