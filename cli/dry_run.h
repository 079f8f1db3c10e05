#pragma once

#include "cli/command.h"
#include "lib/records/records.h"

namespace firth::cli {

// Adds --dry-run, with which the command needs no --name.
CLI::Option* AddDryRunFlag(CLI::App& app, bool& dry_run);

using SplitText = absl::FunctionRef<std::vector<std::string>(std::string_view)>;

// Prints the first documents and their tokens, and reports what the input was taken for.
Status ShowFirstDocuments(const RecordSource& source, SplitText split);

}  // namespace firth::cli
