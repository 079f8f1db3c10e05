#include "server/index/scorer.h"

#include <algorithm>
#include <cmath>

#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

double FromDot(double dot, double length_a, double length_b, v1::Metric metric) {
  if (metric == v1::METRIC_DOT) return dot;
  if (metric == v1::METRIC_EUCLIDEAN) {
    return std::sqrt(std::max(0.0, length_a * length_a + length_b * length_b - 2 * dot));
  }
  return dot == 0 ? 0 : std::clamp(dot / (length_a * length_b), -1.0, 1.0);
}

double DenseScore(const Probe& probe, std::span<const float> row, double length,
                  v1::Metric metric) {
  if (metric == v1::METRIC_EUCLIDEAN) return std::sqrt(simd::SquaredDistance(probe.values, row));
  return FromDot(simd::Dot(probe.values, row), probe.length, length, metric);
}

}  // namespace

Probe::Probe(std::vector<float> vector)
    : values(std::move(vector)), length(std::sqrt(simd::Dot(values, values))) {}

Scorer::Scorer(std::shared_ptr<const Vectors> vectors, size_t threads)
    : vectors_(std::move(vectors)), lengths_(vectors_->Lengths(threads)) {}

double Scorer::Score(const Probe& probe, WordId row, v1::Metric metric) const {
  if (const Matrix* matrix = vectors_->dense())
    return DenseScore(probe, (*matrix)[row], lengths_[row], metric);
  const SparseMatrix& matrix = *vectors_->sparse();
  if (!matrix.background.empty()) return Score(probe, Row(row), metric);
  double dot = 0;
  for (const Cell& cell : matrix[row])
    dot += static_cast<double>(cell.value) * probe.values[cell.column];
  return FromDot(dot, probe.length, lengths_[row], metric);
}

double Scorer::Score(const Probe& a, const Probe& b, v1::Metric metric) {
  return DenseScore(a, b.values, b.length, metric);
}

Probe Scorer::Sum(std::span<const Term> terms) const {
  if (terms.size() == 1 && terms[0].weight == 1) return VectorOf(terms[0]);
  std::vector<double> sum(dimension());
  const SparseMatrix* sparse = vectors_->sparse();
  for (const Term& term : terms) {
    if (term.row && sparse != nullptr && sparse->background.empty()) {
      for (const Cell& cell : (*sparse)[*term.row]) sum[cell.column] += term.weight * cell.value;
      continue;
    }
    std::vector<float> expanded;
    std::span<const float> values = term.values;
    if (term.row)
      values = sparse ? expanded = vectors_->Row(*term.row) : (*vectors_->dense())[*term.row];
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += term.weight * values[i];
  }
  return Probe(std::vector<float>(sum.begin(), sum.end()));
}

size_t Scorer::row_cost() const {
  const SparseMatrix* sparse = vectors_->sparse();
  if (sparse == nullptr || !sparse->background.empty()) return dimension();
  return 4 * CeilDiv(sparse->cells.size() + 1, rows());
}

}  // namespace firth
