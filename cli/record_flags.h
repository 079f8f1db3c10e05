#pragma once

#include "cli/command.h"
#include "lib/records/records.h"

namespace firth::cli {

// Adds the flags that say how documents are read, all but --keep-field, and returns them.
std::vector<CLI::Option*> AddRecordFlags(CLI::App& app, RecordSource& source);

}  // namespace firth::cli
