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

}  // namespace

Probe::Probe(std::vector<float> vector)
    : values(std::move(vector)), length(std::sqrt(simd::Dot(values, values))) {}

Scorer::Scorer(std::shared_ptr<const Vectors> vectors, size_t threads)
    : vectors_(std::move(vectors)), lengths_(vectors_->Lengths(threads)) {}

double Scorer::Score(const Probe& probe, WordId row, v1::Metric metric) const {
  // A distance from the dot product loses digits, so it is only for rows that are mostly zeros.
  if (metric == v1::METRIC_EUCLIDEAN && !vectors_->has_only_cells())
    return std::sqrt(vectors_->SquaredDistance(row, probe.values));
  return FromDot(vectors_->Dot(row, probe.values), probe.length, lengths_[row], metric);
}

double Scorer::Score(const Probe& probe, const Term& term, v1::Metric metric) const {
  return term.row ? Score(probe, *term.row, metric) : Score(probe, Probe(term.values), metric);
}

double Scorer::Score(const Probe& a, const Probe& b, v1::Metric metric) {
  if (metric == v1::METRIC_EUCLIDEAN) return std::sqrt(simd::SquaredDistance(a.values, b.values));
  return FromDot(simd::Dot(a.values, b.values), a.length, b.length, metric);
}

std::vector<double> Scorer::ScoreGroup(std::span<const Term> group, std::span<const Term> others,
                                       v1::Metric metric) const {
  const bool by_cells = vectors_->has_only_cells();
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
    for (const Cell& cell : vectors_->Cells(*row)) {
      for (size_t i = 0; i < kGroup; ++i)
        dots[i] += static_cast<double>(cell.value) * columns[cell.column][i];
    }
    for (size_t i = 0; i < group.size(); ++i)
      scores[i * others.size() + j] = FromDot(dots[i], probes[i].length, lengths_[*row], metric);
  }
  return scores;
}

StatusOr<size_t> Scorer::CountNearer(const Probe& probe, std::span<const WordId> rows,
                                     v1::Metric metric, double score,
                                     absl::FunctionRef<Status()> proceed) const {
  // Score expands a row that has a background, which for every row would be quadratic. One product
  // with the whole matrix leaves only the rows within its rounding of `score` to be expanded.
  std::vector<double> dots;
  if (vectors_->is_sparse() && !vectors_->has_only_cells())
    dots = vectors_->sparse()->Times(probe.values);
  const auto nearer = [&](double other) { return NearSign(metric) * (other - score) > 0; };
  const auto is_nearer = [&](WordId row) {
    const double length = lengths_[row];
    if (metric == v1::METRIC_COSINE && length == 0) return false;
    if (!dots.empty()) {
      const double slack =
          1e-5 * probe.length * length + 1e-7 * (probe.length * probe.length + length * length);
      if (nearer(FromDot(dots[row] - slack, probe.length, length, metric))) return true;
      if (!nearer(FromDot(dots[row] + slack, probe.length, length, metric))) return false;
    }
    return nearer(Score(probe, row, metric));
  };
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i % 1024 == 0) FIRTH_RETURN_IF_ERROR(proceed());
    if (i + 4 < rows.size()) Prefetch(rows[i + 4]);
    count += is_nearer(rows[i]);
  }
  return count;
}

Probe Scorer::Sum(std::span<const Term> terms) const {
  if (terms.size() == 1 && terms[0].weight == 1) return VectorOf(terms[0]);
  std::vector<double> sum(dimension());
  for (const Term& term : terms) {
    if (term.row) {
      vectors_->AddTo(*term.row, term.weight, sum);
    } else {
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += term.weight * term.values[i];
    }
  }
  return Probe(std::vector<float>(sum.begin(), sum.end()));
}

}  // namespace firth
