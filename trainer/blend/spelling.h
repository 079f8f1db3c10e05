#pragma once

#include <span>
#include <vector>

#include "lib/space/space.h"

namespace firth {

// Predicts words' vectors from their character n-grams.
class Spelling {
 public:
  Spelling(const Lexicon& words, const v1::Subwords& subwords);

  // A vector for each bucket, such that the mean of a word's n-grams predicts the word's vector.
  //
  // It is a ridge regression, solved in its dual one word at a time. With n n-grams to a word, it
  // minimises the sum of trust * n * |vector - mean|^2 over the words and of |bucket|^2 over the
  // buckets.
  Matrix Fit(const Matrix& vectors, std::span<const float> trust) const;

  // Adds `share` times the mean of each word's buckets to its vector.
  void Add(const Matrix& buckets, float share, Matrix& vectors) const;

 private:
  size_t buckets_;
  std::vector<std::vector<uint32_t>> buckets_of_;
  // How much further each word's mean moves than its buckets do: more than 1 if it repeats one.
  std::vector<float> gains_;
};

}  // namespace firth
