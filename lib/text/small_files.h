#pragma once

#include <string>
#include <vector>

#include "lib/base/file.h"

namespace firth {

// The trimmed lines of a text file that are not blank.
StatusOr<std::vector<std::string>> ReadLines(const fs::path& path);

// One bearer token to a line, at least one; lines that start with '#' are remarks.
StatusOr<std::vector<std::string>> ReadTokenFile(const fs::path& path);

// A small text file, such as a certificate, with plain line ends. Empty for an empty path.
StatusOr<std::string> ReadText(const fs::path& path);

}  // namespace firth
