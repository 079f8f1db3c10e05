#pragma once

#include <string>
#include <vector>

#include "lib/base/file.h"
#include "lib/base/reporter.h"
#include "lib/space/space.h"

namespace firth {

struct ImportOptions {
  std::vector<std::string> include;  // Globs that choose one file of an archive or a folder.
  bool ignore_header = false;        // The rows show how many they are and, in text, how long.
  bool skip_bad_rows = false;
};

// Reads a file of vectors, compressed or not, recognising its format from its content. Duplicates
// and repaired words are reported. docs/formats.md lists the formats and their rules.
StatusOr<Space> ImportVectors(const fs::path& path, Reporter& reporter,
                              const ImportOptions& options = {});

}  // namespace firth
