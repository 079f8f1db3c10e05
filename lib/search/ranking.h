// The second stage of a search: scores for a few passages, from every signal.
#pragma once

#include <span>
#include <vector>

#include "lib/search/signals.h"

namespace firth {

struct Score {
  float keywords = 0;
  float meaning = 0;
  float feedback = 0;
  float title = 0;

  double total() const { return double{keywords} + meaning + feedback + title; }
};

// A score for each passage; none is negative. The passages for which `titled` is true have the
// query as their title, and get the best scores.
std::vector<Score> RankPassages(const Collection& collection, const TextQuery& query,
                                std::span<const PassageView> passages,
                                const std::vector<bool>& titled);

}  // namespace firth
