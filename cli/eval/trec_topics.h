#pragma once

#include <span>
#include <string>

#include "lib/base/file.h"

namespace firth {

// Visits the number and the title of each topic in TREC's markup, with "FILE:LINE". That is either
// <top> <num> Number: 301 <title> ..., whose tags need not be closed, or <topic number="1">
// <query>. False, with nothing visited, if the file does not start with a tag.
StatusOr<bool> ReadTrecTopics(
    const fs::path& path,
    absl::FunctionRef<Status(std::span<const std::string> cells, const std::string& place)> visit);

}  // namespace firth
