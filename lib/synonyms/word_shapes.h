// What the spelling of a word, or of two, says in any language.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

namespace firth {

// It has a digit or a sign such as ½, as 16gb does, or it is all numerals, as 十三 is.
bool IsNumber(std::string_view word);

// Lucene's standard analyser makes a token of it. An engine refuses a whole file of synonyms for
// one term of which nothing is left.
bool IsSearchable(std::string_view word);

// It starts or ends with a sign, which an engine's analyser would drop: c++ would become c.
bool HasOuterSign(std::string_view word);

// What is left of two words after a common start of three characters or more, in the order of their
// bytes: "ed" and "ing" for walking and walked. Nothing if either is too long for an ending.
using Endings = std::pair<std::string_view, std::string_view>;
std::optional<Endings> EndingsOf(std::string_view a, std::string_view b);

// Most of the shorter word starts the longer one: poet and poetry.
bool ShareStem(std::string_view a, std::string_view b);

// They end alike and differ by a prefix, as opposites do: able and unable, import and export.
bool DifferByPrefix(std::string_view a, std::string_view b);

// A long word with a letter added or two swapped, after the first: color and colour. A changed
// letter does not count, since it so often changes the meaning: microscopic and macroscopic.
bool DifferBySpelling(std::string_view a, std::string_view b);

}  // namespace firth
