#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/text/lexicon.h"

namespace firth {

// Finds the word that is one slip of the fingers from another: a character missing, added or wrong,
// or two swapped. It looks up each possible spelling, so its time does not grow with the lexicon.
class Slips {
 public:
  // About the most operations that Intended takes for each byte of a word.
  static constexpr size_t kCostPerByte = 5000;

  explicit Slips(const Lexicon& words);

  // The first such word. A short word has too many for any to be likely, and so gets none.
  std::optional<WordId> Intended(std::string_view typed) const;

 private:
  const Lexicon& words_;
  std::vector<std::string_view> alphabet_;  // The commonest characters of the first words.
};

}  // namespace firth
