#pragma once

#include <span>
#include <vector>

#include "lib/text/lexicon.h"

namespace firth {

// A text as its distinct words, and the vector that a search space makes of them.
struct Bag {
  // Takes a text's rows, with repeats, and sorts them. A row weighs (1 + ln count) * sqrt(idf);
  // with the whole idf, the six test collections scored 0.2 lower.
  void Assign(std::span<WordId> text, std::span<const float> idfs);

  // Sets `unit` to the weighted sum of the rows' vectors at length 1, and returns the length that
  // the sum had. `vectors` has a Matrix row for each of `rows`, and `unit` room for their padding.
  float Embed(std::span<const float* const> vectors, size_t dimension, float* unit) const;

  std::vector<WordId> rows;
  std::vector<float> weights;
};

}  // namespace firth
