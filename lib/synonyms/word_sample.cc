#include "lib/synonyms/word_sample.h"

#include <functional>

namespace firth {

ChanceCosines::ChanceCosines(const Scorer& scorer) : words_(FrequentWords(scorer.rows())) {
  const std::vector<WordId> sample = EvenSample(words_, 256);
  for (size_t i = 0; i < sample.size(); ++i) {
    const Probe probe = scorer.Row(sample[i]);
    for (size_t j = 0; j < i; ++j)
      descending_.push_back(scorer.Score(probe, sample[j], v1::METRIC_COSINE));
  }
  std::ranges::sort(descending_, std::greater());
}

double ChanceCosines::Radius(size_t neighbors) const {
  // In a tiny vocabulary, that many would be most of the words.
  return Exceeded(std::min(0.1, neighbors / (words_ + 1.0)));
}

double ChanceCosines::Exceeded(double share) const {
  return descending_.empty() ? 0 : descending_[static_cast<size_t>(share * descending_.size())];
}

}  // namespace firth
