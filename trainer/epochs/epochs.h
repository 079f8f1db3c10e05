// The loop that every iterative model shares: threads, progress, loss, checkpoints and ranks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/random.h"
#include "trainer/corpus/corpus.h"

namespace firth {

// One part of the data, in one epoch.
struct Task {
  size_t part;
  size_t thread;
  Random random;  // Depends only on the seed, the epoch and the part.
  // How much of the whole run is done before and after it, from 0 to 1.
  double progress_before;
  double progress_after;
};

struct TaskResult {
  double loss = 0;     // The sum over the terms.
  uint64_t terms = 0;  // Predictions or cells.
  uint64_t units = 0;  // For the progress bar.
};

struct EpochPlan {
  uint32_t epochs;
  size_t parts;  // Each epoch takes them all, in a new order.
  uint64_t seed;
  uint64_t units_per_epoch;
  std::string unit;
  std::vector<Matrix*> state;  // All that the tasks change.
};

using TaskRunner = absl::FunctionRef<StatusOr<TaskResult>(Task&)>;

// Adds the mean loss of each epoch to `record`, or stops at the first loss that is not finite. With
// checkpoints it resumes a run of the same corpus and record, and a signal makes it CANCELLED.
Status RunEpochs(const EpochPlan& plan, const Corpus& corpus, const TrainingContext& training,
                 TaskRunner train, v1::SpaceRecord& record);

// Fills `matrix` with values within `width` / 2 of zero, the same for any number of threads.
void Randomize(Matrix& matrix, float width, uint64_t seed, size_t threads);

}  // namespace firth
