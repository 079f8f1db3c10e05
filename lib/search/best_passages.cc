#include "lib/search/best_passages.h"

#include <algorithm>
#include <tuple>

namespace firth {

std::vector<BestPassages::Entry> BestPassages::Finish() && {
  Prune();
  return std::move(held_);
}

void BestPassages::Prune() {
  const auto better = [](const Entry& a, const Entry& b) {
    return std::tie(b.score, a.passage) < std::tie(a.score, b.passage);
  };
  if (segment_.passages.size() > segment_.documents.size()) {
    const auto document = [&](const Entry& entry) {
      return segment_.passages[entry.passage].document;
    };
    std::ranges::sort(held_, [&](const Entry& a, const Entry& b) {
      return document(a) != document(b) ? document(a) < document(b) : better(a, b);
    });
    held_.erase(std::ranges::unique(held_, {}, document).begin(), held_.end());
  }
  if (held_.size() < count_) return;
  std::ranges::nth_element(held_, held_.begin() + count_ - 1, better);
  held_.resize(count_);
  threshold_ = std::nextafter(held_.back().score, HUGE_VALF);
}

}  // namespace firth
