#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/embed/analyzer.h"
#include "lib/embed/text_model.h"

namespace firth {

// How the words of a text were found.
struct WordCoverage {
  void Add(std::string_view word, bool known) {
    known_tokens += known;
    if (!known) unknown_words.Add(word);
  }

  uint32_t known_tokens = 0;
  Lexicon unknown_words;
};

// Gives texts the vectors that a search space's passages have. One thread uses it at a time.
class TextEncoder {
 public:
  TextEncoder(const TextModel& model, const std::string& language)
      : model_(model), analyzer_(language) {}

  // At length 1, or zero if no word has a vector.
  std::vector<float> Embed(std::string_view text, WordCoverage& coverage);

 private:
  const TextModel& model_;
  Analyzer analyzer_;
  // The words that it has stemmed, and their rows.
  Lexicon words_;
  std::vector<std::optional<WordId>> rows_;
};

}  // namespace firth
