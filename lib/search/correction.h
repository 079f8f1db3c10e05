#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/search/collection.h"

namespace firth {

// What a word that no document has was probably meant to be: a word one slip away, else two words
// that were run together, else for a long word one that is two slips away. Among equals it is the
// most frequent. A number or a word of one or two characters is never a slip.
std::optional<std::string> IntendedWords(const Collection& collection, std::string_view typed);

}  // namespace firth
