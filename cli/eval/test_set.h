#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/file.h"

namespace firth {

struct Question {
  // Analogies: a, b, c and the answer. Ratings and pairs: two words. Choices: the prompt, the right
  // answer and the wrong ones. Categories: one word, which is empty if its cell was.
  std::vector<std::string> words;
  std::string group;  // An analogy's section or a word's category.
  double rating = 0;
};

struct TestSet {
  enum class Kind : uint8_t { kAnalogies, kRatings, kChoices, kCategories, kPairs };

  std::string name;
  Kind kind;
  std::vector<Question> questions;
};

// Recognises the kind and the layout from the content; docs/evaluation.md lists them.
StatusOr<TestSet> ReadTestSet(const fs::path& path);

}  // namespace firth
