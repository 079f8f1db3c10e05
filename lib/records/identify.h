// Tells a text file's format from its name and its start.
#pragma once

#include <optional>

#include "lib/base/input.h"
#include "lib/records/chunk.h"
#include "lib/records/foreign_formats.h"

namespace firth {

// kJsonLines or kJson, if the input is either. It consumes nothing.
StatusOr<std::optional<DocumentLayout>> IdentifyJson(Input& input);

// Completes `file`, or says what foreign format it is. It consumes nothing.
StatusOr<std::optional<ForeignFormat>> Identify(Input& input, const RecordSource& source,
                                                bool contained, FileLayout& file);

}  // namespace firth
