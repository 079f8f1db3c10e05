#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/simd/row_ops.h"

namespace firth {

// One thread's working copies of shared rows, or of means of them. A copy costs one pass over its
// sources however many steps use it, and no other thread's writes take it out of the cache.
class PrivateRows {
 public:
  PrivateRows(size_t capacity, size_t dim) : copies_(2 * capacity, dim) {}

  // Adds a source to the next copy. It will take `share` of the copy's change; in word2vec and
  // fastText, every source takes the whole.
  void Include(float* source, float share = 1) {
    sources_.push_back(source);
    shares_.push_back(share);
  }

  // A row that will start, at the next Fill, as the mean of the sources included since the last
  // copy.
  float* AddCopy() {
    starts_.push_back(sources_.size());
    return copies_.data(2 * (count() - 1));
  }

  void Fill() {
    for (size_t i = 0; i < count(); ++i) {
      simd::AverageRows(SourcesOf(i), copies_.columns(),
                        std::array{copies_.data(2 * i), copies_.data(2 * i + 1)}, SourcesAfter(i));
    }
  }

  // Adds each copy's change to its sources, and drops the copies.
  void WriteBack() {
    for (size_t i = 0; i < count(); ++i) {
      simd::AddDifference(copies_.data(2 * i), copies_.data(2 * i + 1), copies_.columns(),
                          SourcesOf(i), SourcesAfter(i), &shares_[starts_[i]]);
    }
    shares_.clear();
    sources_.clear();
    starts_.resize(1);
  }

 private:
  size_t count() const { return starts_.size() - 1; }
  simd::Rows SourcesOf(size_t copy) const {
    return std::span(sources_).subspan(starts_[copy], starts_[copy + 1] - starts_[copy]);
  }
  // Rows to fetch while a copy's are read. A fixed lead reaches them all, whatever the copies'
  // sizes.
  simd::Rows SourcesAfter(size_t copy) const {
    constexpr size_t kLead = 10;
    return std::span(sources_).subspan(std::min(starts_[copy] + kLead, sources_.size()));
  }

  Matrix copies_;  // In pairs: a row as it is, and as it started.
  std::vector<float*> sources_;
  std::vector<size_t> starts_ = {0};
  std::vector<float> shares_;
};

}  // namespace firth
