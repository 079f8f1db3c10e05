// One line of word2vec or GloVe text: a word, which may hold spaces, and its values.
#pragma once

#include <span>
#include <string_view>

#include "lib/base/status.h"

namespace firth {

struct TextRow {
  std::string_view word;
  // The word ends in a number that no tab sets apart, as "route 66" does, so the row may just as
  // well have a value too many.
  bool in_doubt = false;
};

// Fills `values` from the end of `line`, and the word is what comes before them.
StatusOr<TextRow> ParseTextRow(std::string_view line, std::span<float> values);

// How many of the fields after the first, counted from the end, are numbers.
size_t CountValues(std::string_view line);

}  // namespace firth
