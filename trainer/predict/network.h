#pragma once

#include <optional>
#include <vector>

#include "lib/space/space.h"
#include "trainer/predict/ngram_table.h"

namespace firth {

// All that skip-gram or CBOW learns. Threads share it without locks.
struct Network {
  // As training starts, but for `outputs`, which the objective makes.
  Network(const Vocabulary& vocabulary, const v1::SpaceRecord& record, size_t threads);

  // About the most that one needs.
  static double Bytes(size_t words, const v1::SpaceRecord& record);

  // Takes over what `base` learned. `now` has the id here of each of its words that remains.
  void Inherit(const Space& base, std::span<const std::optional<WordId>> now);
  // Gives `space` its vectors, and what further training needs.
  void MoveInto(Space& space, size_t threads);

  // Sets `parts` to the rows whose mean is a word's input vector: its own, then its n-grams'.
  void PartsOf(WordId word, std::vector<float*>& parts);

  Matrix words;
  Matrix outputs;
  std::optional<NgramTable> ngram_table;
  Matrix ngrams;
  Matrix positions;  // As in Space.
};

}  // namespace firth
