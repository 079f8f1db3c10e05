#pragma once

#include "lib/base/file.h"
#include "lib/base/reporter.h"
#include "lib/space/space.h"

namespace firth {

// Stage 1 from the user's own counts: a header of contexts and a row for each word, or rows of
// word, context and count. Fills the vocabulary, contexts and vectors of `space`, in the file's
// order.
Status ReadCountTable(const fs::path& path, const std::string& encoding, Reporter& reporter,
                      Space& space);

}  // namespace firth
