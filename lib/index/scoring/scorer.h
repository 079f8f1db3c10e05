#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lib/index/scoring/query.h"
#include "lib/space/space.h"

namespace firth {

// A vector to score rows against.
struct Probe {
  Probe() = default;
  explicit Probe(std::vector<float> vector);

  std::vector<float> values;
  double length = 0;
};

// +1 if a higher score is nearer, and -1 if it is farther.
constexpr double NearSign(v1::Metric metric) { return metric == v1::METRIC_EUCLIDEAN ? -1 : 1; }

// The one place where a score that a caller sees is computed, in double. Indexes only decide which
// rows are worth scoring, so every path gives the same number for a pair. Thread-safe.
class Scorer {
 public:
  Scorer(std::shared_ptr<const Vectors> vectors, size_t threads);

  const Vectors& vectors() const { return *vectors_; }
  size_t rows() const { return lengths_.size(); }
  size_t dimension() const { return vectors_->dimension(); }
  double length(WordId row) const { return lengths_[row]; }

  // Whether the row can be scaled to length 1 in float. One that cannot gets no bound from an
  // index, and so is always scored.
  bool scalable(WordId row) const { return IsScalable(lengths_[row]); }

  // The cosine with a zero vector is 0.
  double Score(const Probe& probe, WordId row, v1::Metric metric) const;
  double Score(const Probe& probe, const Term& term, v1::Metric metric) const;
  static double Score(const Probe& a, const Probe& b, v1::Metric metric);

  // The scores of up to kGroup terms, one after another, with each of `others`. A sparse row is
  // read once for the whole group.
  static constexpr size_t kGroup = 8;
  std::vector<double> ScoreGroup(std::span<const Term> group, std::span<const Term> others,
                                 v1::Metric metric) const;

  // How many of `rows` are nearer to the probe than `score`, in time linear in the stored values.
  // Under cosine a zero row is not. It stops at the first error of `proceed`.
  StatusOr<size_t> CountNearer(const Probe& probe, std::span<const WordId> rows, v1::Metric metric,
                               double score, absl::FunctionRef<Status()> proceed) const;

  Probe Row(WordId row) const { return Probe(vectors_->Row(row)); }
  // The term's vector, without its weight.
  Probe VectorOf(const Term& term) const { return term.row ? Row(*term.row) : Probe(term.values); }
  Probe Sum(std::span<const Term> terms) const;

  // About how many operations Score takes for one row.
  size_t row_cost() const { return vectors_->row_cost(); }

  void Prefetch(WordId row) const {
    __builtin_prefetch(lengths_.unchecked().data() + row);
    vectors_->Prefetch(row);
  }

 private:
  std::shared_ptr<const Vectors> vectors_;
  Array<double> lengths_;
};

}  // namespace firth
