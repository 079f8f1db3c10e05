#include "lib/space/background.h"

#include <numeric>
#include <span>

namespace firth {
namespace {

std::vector<uint32_t> AscendingOrder(std::span<const float> terms) {
  std::vector<uint32_t> order(terms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return terms[i]; });
  return order;
}

// Calls outer(i, a, scale) for each row (each column, if transposed), after inner(j, b, scale) for
// exactly the columns in which that row is not cut off at zero. As the row's term rises, columns
// only join, so running sums serve every row.
template <typename Inner, typename Outer>
void Sweep(const Background& background, bool transposed, Inner inner, Outer outer) {
  const auto& outer_terms = transposed ? background.column_terms : background.row_terms;
  const auto& inner_terms = transposed ? background.row_terms : background.column_terms;
  std::vector<uint32_t> waiting = AscendingOrder(inner_terms);
  for (const uint32_t i : AscendingOrder(outer_terms)) {
    for (; !waiting.empty(); waiting.pop_back()) {
      const uint32_t j = waiting.back();
      if (background.kind == Background::Kind::kPositiveSum &&
          outer_terms[i] + inner_terms[j] <= 0) {
        break;
      }
      inner(j, inner_terms[j], transposed ? background.row_scales[j] : 1.0);
    }
    outer(i, outer_terms[i], transposed ? 1.0 : background.row_scales[i]);
  }
}

}  // namespace

void Background::AddProduct(const Matrix& factor, bool transposed, Matrix& product) const {
  if (empty()) return;
  std::vector<double> sum(factor.columns());
  std::vector<double> weighted(factor.columns());
  const auto add = [&](size_t j, double b, double scale) {
    for (size_t k = 0; k < sum.size(); ++k) {
      sum[k] += scale * factor[j][k];
      weighted[k] += scale * b * factor[j][k];
    }
  };
  Sweep(*this, transposed, add, [&](size_t i, double a, double scale) {
    for (size_t k = 0; k < sum.size(); ++k) {
      product[i][k] +=
          scale * (kind == Kind::kProduct ? a * weighted[k] : a * sum[k] + weighted[k]);
    }
  });
}

std::vector<double> Background::Times(std::span<const float> vector) const {
  std::vector<double> dots(row_terms.size());
  double sum = 0;
  double weighted = 0;
  const auto add = [&](size_t j, double b, double /*scale*/) {
    sum += vector[j];
    weighted += b * vector[j];
  };
  Sweep(*this, false, add, [&](size_t i, double a, double scale) {
    dots[i] = scale * (kind == Kind::kProduct ? a * weighted : a * sum + weighted);
  });
  return dots;
}

std::vector<double> Background::SumsOfSquares(bool of_columns) const {
  std::vector<double> sums((of_columns ? column_terms : row_terms).size());
  double ones = 0;
  double terms = 0;
  double squares = 0;
  const auto add = [&](size_t, double b, double scale) {
    ones += scale * scale;
    terms += scale * scale * b;
    squares += scale * scale * b * b;
  };
  Sweep(*this, of_columns, add, [&](size_t i, double a, double scale) {
    sums[i] = scale * scale *
              (kind == Kind::kProduct ? a * a * squares : a * a * ones + 2 * a * terms + squares);
  });
  return sums;
}

}  // namespace firth
