#include "trainer/predict/ngram_table.h"

#include <algorithm>

#include "lib/text/subwords.h"

namespace firth {

NgramTable::NgramTable(const Vocabulary& vocabulary, const v1::Subwords& subwords) {
  std::vector<uint64_t> uses(subwords.buckets());
  for (WordId word = 0; word < vocabulary.size(); ++word) {
    std::vector<uint32_t> own = SubwordBuckets(vocabulary.words[word], subwords);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (const uint32_t bucket : own) {
      if (uses[bucket] == 0) buckets_.push_back(bucket);
      uses[bucket] += vocabulary.counts[word] + 1;
      rows_.push_back(bucket);
    }
    starts_.push_back(rows_.size());
  }
  std::ranges::stable_sort(buckets_, std::greater(), [&](uint32_t bucket) { return uses[bucket]; });
  std::vector<uint32_t> row_of(subwords.buckets());
  for (uint32_t row = 0; row < buckets_.size(); ++row) row_of[buckets_[row]] = row;
  for (uint32_t& bucket : rows_) bucket = row_of[bucket];
}

}  // namespace firth
