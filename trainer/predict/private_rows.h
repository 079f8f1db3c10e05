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

  // A row that starts as the mean of `sources`.
  float* Borrow(simd::Rows sources) {
    const std::array copy = {copies_.data(2 * ends_.size()), copies_.data(2 * ends_.size() + 1)};
    simd::AverageRows(sources, copies_.columns(), copy);
    sources_.insert(sources_.end(), sources.begin(), sources.end());
    ends_.push_back(sources_.size());
    return copy[0];
  }

  // Ends every loan. As in word2vec and fastText, each source takes the whole of its mean's change.
  void GiveBack() {
    for (size_t i = 0, start = 0; i < ends_.size(); start = ends_[i++]) {
      simd::AddDifference(copies_.data(2 * i), copies_.data(2 * i + 1), copies_.columns(),
                          std::span(sources_).subspan(start, ends_[i] - start));
    }
    sources_.clear();
    ends_.clear();
  }

 private:
  Matrix copies_;  // In pairs: a row as it is, and as it started.
  std::vector<float*> sources_;
  std::vector<size_t> ends_;
};

}  // namespace firth
