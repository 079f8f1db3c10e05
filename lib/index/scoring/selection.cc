#include "lib/index/scoring/selection.h"

#include <algorithm>
#include <cmath>

#include "lib/index/scoring/read_ahead.h"

namespace firth {
namespace {

constexpr size_t kRowsAhead = 8;
// Scoring this many rows takes some twenty times as long as asking whether they may be on disk.
constexpr size_t kRowsToReadAhead = 64;

}  // namespace

Selection::Selection(const Scorer& scorer, const Query& query)
    : scorer_(scorer), query_(query), sign_(NearSign(query.metric) * (query.farthest ? -1 : 1)) {
  if (query.multiply) {
    for (const Term& term : query.terms) probes_.push_back(scorer.VectorOf(term));
  } else {
    probes_.push_back(scorer.Sum(query.terms));
  }
  unit_ = probe().length > 0 ? probe().length : 1;
  const double worst_allowed = sign_ > 0 ? query.min_score : query.max_score;
  if (std::isfinite(worst_allowed)) RaiseThreshold(worst_allowed);
}

void Selection::RaiseThreshold(double score) {
  double key = sign_ * score;
  if (query_.metric == v1::METRIC_DOT) key /= unit_;
  if (query_.metric == v1::METRIC_EUCLIDEAN) {
    key = curvature() * (probe().length * probe().length - score * std::abs(score));
  }
  // The slack covers a bound's rounding in float, so that ties are never lost.
  const double slack = 1e-5 * std::abs(key) + 1e-35;
  threshold_ = std::min<double>(key - slack, std::numeric_limits<float>::max() / 2);
}

double Selection::ExactScore(WordId row) const {
  if (!query_.multiply) return scorer_.Score(probe(), row, query_.metric);
  double near = 1;
  double far = 1;
  for (size_t i = 0; i < probes_.size(); ++i) {
    (query_.terms[i].weight > 0 ? near : far) *=
        (1 + scorer_.Score(probes_[i], row, v1::METRIC_COSINE)) / 2;
  }
  return near / (far + kCosMulEpsilon);
}

void Selection::Score(WordId row) {
  if (row >= std::min(query_.row_limit, scorer_.rows()) ||
      std::ranges::binary_search(query_.excluded, row) || !query_.Selects(row))
    return;
  const Hit hit{row, ExactScore(row)};
  if (hit.score < query_.min_score || hit.score > query_.max_score) return;
  const bool full = best_.size() == query_.k;
  if (full && !Better(hit, best_.front())) return;
  if (query_.metric == v1::METRIC_COSINE && scorer_.length(row) == 0)
    return;  // It has no direction.
  const auto better = [this](const Hit& a, const Hit& b) { return Better(a, b); };
  if (full) {
    std::ranges::pop_heap(best_, better);
    best_.pop_back();
  }
  best_.push_back(hit);
  std::ranges::push_heap(best_, better);
  if (best_.size() == query_.k) RaiseThreshold(best_.front().score);
}

void Selection::ScoreAll(std::span<const WordId> rows) {
  if (rows.size() >= kRowsToReadAhead) ReadAheadIfCold(scorer_.vectors(), rows);
  for (size_t i = 0; i < rows.size() + kRowsAhead; ++i) {
    if (i < rows.size()) scorer_.Prefetch(rows[i]);
    if (i >= kRowsAhead) Score(rows[i - kRowsAhead]);
  }
}

void Selection::ScoreWaiting() {
  std::vector<WordId> rows(waiting_.size());
  size_t kept = 0;
  for (const Waiting& waiting : waiting_) {
    rows[kept] = waiting.row;
    kept += !(waiting.bound < threshold_);
  }
  waiting_.clear();
  ScoreAll(std::span(rows).first(kept));
}

std::vector<Hit> Selection::Finish() {
  ScoreWaiting();
  std::ranges::sort(best_, [this](const Hit& a, const Hit& b) { return Better(a, b); });
  return std::move(best_);
}

}  // namespace firth
