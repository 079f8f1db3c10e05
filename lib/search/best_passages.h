#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "lib/search/segment.h"

namespace firth {

// The best passages of a segment's best documents, one for each.
class BestPassages {
 public:
  struct Entry {
    float score;
    uint32_t passage;
    float keywords;  // Their part of the score.
  };

  BestPassages(const Segment& segment, size_t count) : segment_(segment), count_(count) {}

  // A lower score need not be offered. Of equal scores, the one that was offered first wins.
  float threshold() const { return threshold_; }

  void Offer(uint32_t passage, float keywords, float meaning) {
    if (keywords + meaning < threshold_) return;
    held_.push_back({keywords + meaning, passage, keywords});
    if (held_.size() >= 2 * count_) Prune();
  }

  // In no order.
  std::vector<Entry> Finish() &&;

 private:
  void Prune();

  const Segment& segment_;
  size_t count_;
  float threshold_ = -HUGE_VALF;
  std::vector<Entry> held_;
};

}  // namespace firth
