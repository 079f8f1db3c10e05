#pragma once

#include <span>

#include "lib/space/space.h"

namespace firth {

// A vector for each bucket, such that the mean of a word's n-grams predicts the word's vector.
//
// It is a ridge regression, solved in its dual one word at a time. With n n-grams to a word, it
// minimises the sum of trust * n * |vector - mean|^2 over the words and of |bucket|^2 over the
// buckets.
Matrix FitSpelling(const Lexicon& words, const v1::Subwords& subwords, const Matrix& vectors,
                   std::span<const float> trust);

// Adds `share` times the mean of each word's buckets to its vector.
void AddSpelling(const Lexicon& words, const v1::Subwords& subwords, const Matrix& buckets,
                 float share, Matrix& vectors);

}  // namespace firth
