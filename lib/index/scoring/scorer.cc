#include "lib/index/scoring/scorer.h"

#include <algorithm>
#include <array>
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

double Scorer::Score(const Probe& probe, const Term& term, v1::Metric metric) const {
  return term.row ? Score(probe, *term.row, metric) : Score(probe, Probe(term.values), metric);
}

double Scorer::Score(const Probe& a, const Probe& b, v1::Metric metric) {
  return DenseScore(a, b.values, b.length, metric);
}

std::vector<double> Scorer::ScoreGroup(std::span<const Term> group, std::span<const Term> others,
                                       v1::Metric metric) const {
  const SparseMatrix* sparse = vectors_->sparse();
  const bool by_cells = sparse != nullptr && sparse->background.empty();
  std::vector<Probe> probes;
  std::vector<std::array<float, kGroup>> columns(by_cells ? dimension() : 0);
  for (size_t i = 0; i < group.size(); ++i) {
    probes.push_back(VectorOf(group[i]));
    for (size_t column = 0; column < columns.size(); ++column)
      columns[column][i] = probes[i].values[column];
  }
  std::vector<double> scores(group.size() * others.size());
  for (size_t j = 0; j < others.size(); ++j) {
    const std::optional<WordId> row = others[j].row;
    if (!by_cells || !row) {
      for (size_t i = 0; i < group.size(); ++i)
        scores[i * others.size() + j] = Score(probes[i], others[j], metric);
      continue;
    }
    // Each sum is in Score's order, and so is the same number.
    std::array<double, kGroup> dots{};
    for (const Cell& cell : (*sparse)[*row]) {
      for (size_t i = 0; i < kGroup; ++i)
        dots[i] += static_cast<double>(cell.value) * columns[cell.column][i];
    }
    for (size_t i = 0; i < group.size(); ++i)
      scores[i * others.size() + j] = FromDot(dots[i], probes[i].length, lengths_[*row], metric);
  }
  return scores;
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
