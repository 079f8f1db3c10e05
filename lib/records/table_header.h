#pragma once

#include "lib/base/input.h"
#include "lib/records/chunk.h"

namespace firth {

// Sets the separator, the columns and the header's line of a table of documents. Unless it is
// `certain` that the input is a table, the result is false where nothing shows it to be one. It
// consumes nothing.
StatusOr<bool> FindTableHeader(Input& input, const RecordSource& source, bool certain,
                               FileLayout& file);

}  // namespace firth
