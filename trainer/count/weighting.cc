#include "trainer/count/weighting.h"

#include <cmath>
#include <numbers>

#include "lib/space/bm25.h"
#include "lib/space/term_weights.h"

namespace firth {
namespace {

// Replaces each count by weigh(row, cell), less the background that the matrix will add back.
template <typename Weigh>
void Reweigh(size_t threads, SparseMatrix& matrix, Weigh weigh) {
  ParallelFor(threads, matrix.rows(), 256, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      for (Cell& cell : matrix[row])
        cell.value = weigh(row, cell) - matrix.background.At(row, cell.column);
    }
  });
  matrix.FilterCells([](const Cell& cell) { return cell.value != 0; });
}

void SetBackground(Background::Kind kind, std::span<const double> row_terms,
                   std::span<const double> column_terms, SparseMatrix& matrix) {
  matrix.background = {kind,
                       {row_terms.begin(), row_terms.end()},
                       {column_terms.begin(), column_terms.end()},
                       std::vector<float>(row_terms.size(), 1)};
}

// log2 P(c | w) / P(c), with the smoothed P(c) and the shift of Levy, Goldberg and Dagan (2015).
// That is log2(f + k) plus a term for the row and one for the column.
void WeighByPmi(const v1::TrainingOptions& options, const Marginals& sums, size_t threads,
                SparseMatrix& matrix) {
  const double k = options.smoothing();
  const bool positive = options.weighting() == v1::WEIGHTING_PPMI;
  std::vector<double> column_terms;
  double mass = 0;
  for (const double sum : sums.columns) {
    mass +=
        column_terms.emplace_back(std::pow(sum + k * matrix.rows(), options.context_smoothing()));
  }
  for (double& term : column_terms) term = std::log2(mass / term);
  std::vector<double> row_terms = sums.rows;
  for (double& term : row_terms) term = -std::log2((term + k * matrix.columns) * options.shift());
  if (k > 0) {
    std::vector<double> uncounted = row_terms;
    for (double& term : uncounted) term += std::log2(k);
    SetBackground(positive ? Background::Kind::kPositiveSum : Background::Kind::kSum, uncounted,
                  column_terms, matrix);
  }
  Reweigh(threads, matrix, [&](size_t row, const Cell& cell) {
    const double pmi = std::log2(cell.value + k) + row_terms[row] + column_terms[cell.column];
    constexpr double kRounding = 1e-12;
    return std::abs(pmi) < kRounding || (positive && pmi < 0) ? 0 : pmi;
  });
}

// (P(w, c) - P(w) P(c)) / sqrt(P(w) P(c))
void WeighByTScore(const Marginals& sums, size_t threads, SparseMatrix& matrix) {
  std::vector<double> row_terms = sums.rows;
  std::vector<double> column_terms = sums.columns;
  for (double& term : row_terms) term = -std::sqrt(term / sums.total);
  for (double& term : column_terms) term = std::sqrt(term / sums.total);
  SetBackground(Background::Kind::kProduct, row_terms, column_terms, matrix);
  Reweigh(threads, matrix, [&](size_t row, const Cell& cell) {
    const double root = -row_terms[row] * column_terms[cell.column];
    return cell.value / sums.total / root - root;
  });
}

double SpreadEntropy(std::span<const Cell> row, double total) {
  double entropy = 0;
  for (const Cell& cell : row) entropy -= cell.value / total * std::log(cell.value / total);
  return entropy;
}

double WordWeight(v1::Weighting weighting, std::span<const Cell> row, double total,
                  double columns) {
  if (row.empty()) return 0;
  switch (weighting) {
    case v1::WEIGHTING_TFIDF:
      return std::log(columns / row.size());
    case v1::WEIGHTING_LOG_TFIDF:
      return std::log10(columns / row.size());
    case v1::WEIGHTING_BM25:
      return bm25::Idf(columns, row.size());
    case v1::WEIGHTING_ENTROPY:
      // Landauer and Dumais (1997). A word in one document counts as if split evenly over two.
      return 1 / (row.size() == 1 ? std::numbers::ln2 : SpreadEntropy(row, total));
    case v1::WEIGHTING_LOG_ENTROPY: {
      const double weight = row.size() == 1 ? 1 : 1 - SpreadEntropy(row, total) / std::log(columns);
      return weight < 1e-12 ? 0 : weight;
    }
    default:
      return 1;
  }
}

}  // namespace

Marginals::Marginals(const SparseMatrix& counts) : rows(counts.rows()), columns(counts.columns) {
  for (size_t row = 0; row < counts.rows(); ++row) {
    double sum = 0;
    for (const Cell& cell : counts[row]) {
      sum += cell.value;
      columns[cell.column] += cell.value;
    }
    total += rows[row] = sum;
  }
}

std::vector<float> ApplyWeighting(const v1::TrainingOptions& options, const Marginals& sums,
                                  size_t threads, SparseMatrix& matrix) {
  const v1::Weighting weighting = options.weighting();
  if (!IsTermWeighting(weighting)) {
    weighting == v1::WEIGHTING_TSCORE ? WeighByTScore(sums, threads, matrix)
                                      : WeighByPmi(options, sums, threads, matrix);
    return {};
  }
  std::vector<float> weights(matrix.rows());
  for (size_t row = 0; row < matrix.rows(); ++row) {
    weights[row] = WordWeight(weighting, matrix[row], sums.rows[row], matrix.columns);
  }
  const double mean_length = sums.total / matrix.columns;
  Reweigh(threads, matrix, [&](size_t row, const Cell& cell) {
    return weights[row] *
           (weighting == v1::WEIGHTING_BM25
                ? bm25::Saturation(cell.value, sums.columns[cell.column] / mean_length)
                : LocalWeight(weighting, cell.value));
  });
  return weights;
}

}  // namespace firth
