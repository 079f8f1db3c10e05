#include "lib/synonyms/side_by_side.h"

#include <algorithm>
#include <functional>

#include "lib/synonyms/word_sample.h"

namespace firth {

SideBySideCounts::SideBySideCounts(std::span<const MutualNeighbors> pairs, size_t vocabulary_size)
    : pairs_(pairs),
      vocabulary_size_(vocabulary_size),
      partners_(kFrequentWords + 1),
      counts_(pairs.size()) {
  for (const MutualNeighbors& pair : pairs) {
    partners_[pair.words.first] |= BitOf(pair.words.second);
    partners_[pair.words.second] |= BitOf(pair.words.first);
  }
}

void SideBySideCounts::Add(std::span<const WordId> ids) {
  const auto may_pair = [&](WordId a, WordId b) {
    return (partners_[std::min<size_t>(a, kFrequentWords)] & BitOf(b)) != 0;
  };
  for (size_t at = kReach; at < ids.size(); ++at) {
    for (size_t back = 1; back <= kReach && ids[at - back] < vocabulary_size_; ++back) {
      const WordId other = ids[at - back];
      if (!may_pair(ids[at], other) || !may_pair(other, ids[at])) continue;
      const WordPair words = WordPair::Of(ids[at], other);
      const auto pair = std::ranges::lower_bound(pairs_, words, {}, &MutualNeighbors::words);
      if (pair != pairs_.end() && pair->words == words) ++counts_[pair - pairs_.begin()];
    }
  }
}

void SideBySideCounts::Add(const SideBySideCounts& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

}  // namespace firth
