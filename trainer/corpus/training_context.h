#pragma once

#include <cstddef>
#include <optional>

#include "lib/base/file.h"
#include "lib/base/reporter.h"
#include "trainer/corpus/ranks.h"

namespace firth {

struct Replaced;

struct Checkpoints {
  fs::path folder;
  std::optional<double> seconds;  // Between saves; by default they take a hundredth of the run.
  fs::path used;                  // Set by the run, to be removed once its result is safe.
};

// What every stage of training may use.
struct TrainingContext {
  Reporter& reporter;
  fs::path scratch;  // A folder for temporary files.
  size_t threads = 1;
  size_t memory_bytes = size_t{1} << 30;  // For counting; the rest spills to `scratch`.
  Checkpoints* checkpoints = nullptr;
  Ranks* ranks = nullptr;
  const Replaced* replaced = nullptr;  // The version to align the result with, if there is one.

  // Whether this process speaks for the run.
  bool leads() const { return ranks == nullptr || ranks->rank() == 0; }
};

}  // namespace firth
