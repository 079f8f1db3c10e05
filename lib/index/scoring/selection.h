#pragma once

#include <span>
#include <vector>

#include "lib/index/scoring/query.h"
#include "lib/index/scoring/scorer.h"

namespace firth {

// The best k rows for one query, with its filters applied.
//
// A scan describes rows by an upper bound on their key, a number that rises with their merit. With
// u the unit row, n its length and q the unit query (turned round for the farthest rows):
//   cosine: q.u     dot product: n q.u     Euclidean: n (q.u - curvature n)
// For 3CosMul the key is the score, negated for the farthest rows.
class Selection {
 public:
  // Both arguments must outlive it.
  Selection(const Scorer& scorer, const Query& query);

  const Query& query() const { return query_; }
  // The sum of the terms or, for 3CosMul, one of them.
  const Probe& probe(size_t term = 0) const { return probes_[term]; }
  // The probe times this is q.
  double probe_scale() const { return (query_.farthest ? -1 : 1) / unit_; }
  float curvature() const { return query_.metric == v1::METRIC_EUCLIDEAN ? probe_scale() / 2 : 0; }
  // No row with a key below this can be a result.
  float threshold() const { return threshold_; }

  // Takes a row whose key is at most `bound`, and probably about `estimate`. Only a row that will
  // probably raise the threshold is scored now; most others fall below it before Finish.
  void Offer(WordId row, float bound, float estimate) {
    if (bound < threshold_ || !query_.Selects(row)) return;
    if (!(estimate < threshold_)) return ScoreAll({&row, 1});
    waiting_.push_back({row, bound});
    if (waiting_.size() == kMostWaiting) ScoreWaiting();
  }

  void Score(WordId row);
  void ScoreAll(std::span<const WordId> rows);

  std::vector<Hit> Finish();

 private:
  static constexpr size_t kMostWaiting = 1 << 15;

  struct Waiting {
    WordId row;
    float bound;
  };

  bool Better(const Hit& a, const Hit& b) const {
    return a.score == b.score ? a.row < b.row : sign_ * a.score > sign_ * b.score;
  }
  double ExactScore(WordId row) const;
  void RaiseThreshold(double score);
  void ScoreWaiting();

  const Scorer& scorer_;
  const Query& query_;
  std::vector<Probe> probes_;
  double sign_;  // A higher sign_ * score is better.
  double unit_;  // The probe's length, or 1 if that is 0.
  float threshold_ = -std::numeric_limits<float>::infinity();
  std::vector<Hit> best_;  // A heap with the worst on top.
  std::vector<Waiting> waiting_;
};

constexpr double kCosMulEpsilon = 1e-6;

}  // namespace firth
