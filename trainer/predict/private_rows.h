#pragma once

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

  // A row that will start as the mean of `sources`, at the next Fill.
  float* Borrow(simd::Rows sources) {
    sources_.insert(sources_.end(), sources.begin(), sources.end());
    starts_.push_back(sources_.size());
    return copies_.data(2 * (loans() - 1));
  }

  void Fill() {
    for (size_t i = 0; i < loans(); ++i) {
      simd::AverageRows(SourcesOf(i), copies_.columns(),
                        std::array{copies_.data(2 * i), copies_.data(2 * i + 1)},
                        SourcesOf(std::min(i + 1, loans() - 1)));
    }
  }

  // Ends every loan. As in word2vec and fastText, each source takes the whole of its mean's change.
  void GiveBack() {
    for (size_t i = 0; i < loans(); ++i) {
      simd::AddDifference(copies_.data(2 * i), copies_.data(2 * i + 1), copies_.columns(),
                          SourcesOf(i), SourcesOf(std::min(i + 1, loans() - 1)));
    }
    sources_.clear();
    starts_.resize(1);
  }

 private:
  size_t loans() const { return starts_.size() - 1; }
  simd::Rows SourcesOf(size_t loan) const {
    return std::span(sources_).subspan(starts_[loan], starts_[loan + 1] - starts_[loan]);
  }

  Matrix copies_;  // In pairs: a row as it is, and as it started.
  std::vector<float*> sources_;
  std::vector<size_t> starts_ = {0};
};

}  // namespace firth
