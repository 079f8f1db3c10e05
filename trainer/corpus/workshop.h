#pragma once

#include <cstddef>

#include "lib/base/file.h"
#include "lib/base/reporter.h"

namespace firth {

// What every stage of training may use. None of it changes the vectors that one thread makes.
struct Workshop {
  Reporter& reporter;
  fs::path scratch;  // A folder for temporary files.
  size_t threads = 1;
  size_t memory_bytes = size_t{1} << 30;  // For counting; the rest spills to `scratch`.
};

}  // namespace firth
