#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/space/space.h"

namespace firth {

// The character n-grams of each word, as rows of a matrix that has one for each bucket in use. Like
// words, the most frequent come first, which the exchange between ranks relies on.
class NgramTable {
 public:
  NgramTable(const Vocabulary& vocabulary, const v1::Subwords& subwords);

  // Each once, however often the word repeats it.
  std::span<const uint32_t> RowsOf(WordId word) const {
    return std::span(rows_).subspan(starts_[word], starts_[word + 1] - starts_[word]);
  }
  // The bucket of each row.
  std::span<const uint32_t> buckets() const { return buckets_; }

 private:
  std::vector<uint64_t> starts_ = {0};
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> buckets_;
};

}  // namespace firth
