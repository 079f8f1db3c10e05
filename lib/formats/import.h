#pragma once

#include "lib/base/input.h"
#include "lib/base/reporter.h"
#include "lib/space/space.h"

namespace firth {

// Reads a file of vectors, compressed or not, recognising its format from its content. Duplicates
// and repaired words are reported. docs/formats.md lists the formats and their rules.
StatusOr<Space> ImportVectors(const fs::path& path, Reporter& reporter);
StatusOr<Space> ImportVectors(Input& input, Reporter& reporter);

}  // namespace firth
