#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/simd/row_ops.h"
#include "lib/simd/vector_ops.h"

namespace firth {

// One thread's working copies of shared rows, or of means of them. A copy costs one pass over its
// sources however many steps use it, and no other thread's writes take it out of the cache.
class PrivateRows {
 public:
  PrivateRows(size_t capacity, size_t dim) : copies_(2 * capacity, dim) {}

  // A source that takes only a share of its mean's change.
  struct Damped {
    float* row;
    float share;
  };

  // A row that will start as the mean of all the sources, at the next Fill.
  float* Borrow(simd::Rows sources, std::span<const Damped> damped = {}) {
    sources_.insert(sources_.end(), sources.begin(), sources.end());
    for (const Damped& source : damped) {
      sources_.push_back(source.row);
      shares_.push_back(source.share);
    }
    whole_.push_back(sources.size());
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

  // Ends every loan. As in word2vec and fastText, a source takes the whole of its mean's change,
  // unless it is damped.
  void GiveBack() {
    const float* share = shares_.data();
    for (size_t i = 0; i < loans(); ++i) {
      const std::span<float> change = copies_[2 * i];
      simd::AddDifference(change.data(), copies_.data(2 * i + 1), change.size(),
                          SourcesOf(i).first(whole_[i]), SourcesOf(std::min(i + 1, loans() - 1)));
      const simd::Rows damped = SourcesOf(i).subspan(whole_[i]);
      if (!damped.empty()) simd::AddScaled(-1, copies_[2 * i + 1], change);
      for (float* row : damped) simd::AddScaled(*share++, change, {row, change.size()});
    }
    shares_.clear();
    whole_.clear();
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
  std::vector<size_t> whole_;  // How many of each loan's sources come before its damped ones.
  std::vector<float> shares_;
};

}  // namespace firth
