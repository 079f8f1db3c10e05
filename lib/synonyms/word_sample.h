// Samples of a space's frequent words, by which the other files here learn its scale of cosines.
#pragma once

#include <algorithm>
#include <vector>

#include "lib/index/scoring/scorer.h"

namespace firth {

// Only this many words, from the start of the vocabulary, are learned from. The rest are too rare
// to teach much, and the time then does not grow with the vocabulary.
constexpr size_t kFrequentWords = 16'384;

inline size_t FrequentWords(size_t words) { return std::min(words, kFrequentWords); }

// Up to `count` of the numbers below `size`, evenly spaced.
inline std::vector<WordId> EvenSample(size_t size, size_t count) {
  std::vector<WordId> sample(std::min(size, count));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = (2 * i + 1) * size / (2 * sample.size());
  return sample;
}

// The cosines of pairs of frequent words that were taken without regard to their meaning.
class ChanceCosines {
 public:
  explicit ChanceCosines(const Scorer& scorer);

  double median() const { return Exceeded(0.5); }
  // The cosine within which a word has about this many of the frequent words.
  double Radius(size_t neighbors) const;

 private:
  double Exceeded(double share) const;

  size_t words_;
  std::vector<float> descending_;
};

}  // namespace firth
