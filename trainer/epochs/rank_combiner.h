#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/matrix.h"
#include "trainer/corpus/ranks.h"

namespace firth {

// Keeps the ranks' copies of some matrices together by exchanging what each has changed.
//
// Rows are in order of frequency. The first ones are exchanged every round, and each doubling of
// the row number halves the rate (after Ji et al. 2016), so that by Zipf's law every row gathers
// about as many updates between two exchanges.
//
// Changes d_r become s * sum(d_r), with s = min(1, c sum |d_r|^2 / |sum d_r|^2). With c = 1,
// changes at right angles, which learned different things, are added; parallel ones, which learned
// the same thing, are averaged. That is the aim of the gradient combiner of Gill et al. (2021), in
// a form that one sum over the ranks can compute. But only the first rows get near their goal
// between exchanges. For the rest, parallel changes are steps along one road, so c rises to 2 by
// row 128.
class RankCombiner {
 public:
  // The matrices are the same on every rank.
  RankCombiner(Ranks& ranks, std::vector<Matrix*> matrices);

  void AfterRound(uint64_t round);
  // Leaves every rank with the same matrices.
  void Everything();

  // What each rank has given to sums so far.
  uint64_t bytes() const { return bytes_; }

 private:
  void ExchangeRows(size_t end);

  Ranks& ranks_;
  std::vector<Matrix*> matrices_;
  std::vector<Matrix> agreed_;  // Each row as of its last exchange.
  std::vector<float> message_;
  uint64_t bytes_ = 0;
};

}  // namespace firth
