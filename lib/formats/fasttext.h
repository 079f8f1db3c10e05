#pragma once

#include <string_view>

#include "lib/base/input.h"
#include "lib/base/reporter.h"
#include "lib/space/space.h"

namespace firth {

// Takes a file's first eight bytes.
bool StartsLikeFastText(std::string_view start);

// Reads a fastText .bin model: each word's vector as fastText gives it, and the n-grams' vectors.
StatusOr<Space> ReadFastText(Input& input, Reporter& reporter);

}  // namespace firth
