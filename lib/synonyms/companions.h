#pragma once

#include "lib/synonyms/usage.h"

namespace firth {

// Whether two words are listed together in text that has no order, such as tags or baskets. There
// all the words of a topic are used alike, and the alternatives are those that keep apart.
bool AreCompanions(const UsageSketches& usage, WordId a, WordId b);

}  // namespace firth
