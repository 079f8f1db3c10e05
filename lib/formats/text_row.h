// One line of word2vec or GloVe text: a word, which may hold spaces, and its values.
#pragma once

#include <span>
#include <string_view>

#include "lib/base/status.h"

namespace firth {

// Fills `values` from the end of `line` and returns the word before them.
StatusOr<std::string_view> ParseTextRow(std::string_view line, std::span<float> values);

// How many of the fields after the first, counted from the end, are numbers.
size_t CountValues(std::string_view line);

}  // namespace firth
