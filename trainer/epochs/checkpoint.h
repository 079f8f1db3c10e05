#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "trainer/corpus/corpus.h"

namespace firth {

// Where a run stands.
struct Cursor {
  uint64_t tasks_done = 0;  // Over all epochs.
  double loss = 0;          // Of the epoch under way.
  double terms = 0;
  std::vector<double> epoch_losses;
};

// Tells a run from any with another corpus, other options or another number of ranks.
StatusOr<std::string> Fingerprint(const Corpus& corpus, const v1::SpaceRecord& record,
                                  const TrainingContext& training);

// The saved state of one run, in the folder `training.checkpoints` / its fingerprint. Among ranks,
// all make the same calls and only the first touches the disk.
class Checkpoint {
 public:
  Checkpoint(const TrainingContext& training, const std::string& fingerprint,
             std::vector<Matrix*> state);

  // Fills the state and returns the cursor, which is at the start if nothing was saved. Sets
  // `training.checkpoints->used`.
  StatusOr<Cursor> Restore();
  // Replaces the previous one in a single step.
  Status Save(const Cursor& cursor);
  // The wait is a hundred times as long as a save takes, unless the user chose one.
  bool Due() const;
  double save_seconds() const { return save_seconds_; }

 private:
  const TrainingContext& training_;
  fs::path folder_;
  std::vector<Matrix*> state_;
  double save_seconds_;
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

// While one exists, the first SIGINT or SIGTERM only asks the run to stop; a second ends it.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  ~StopSignals();

  static bool Received();

 private:
  struct sigaction interrupt_ = {};
  struct sigaction terminate_ = {};
};

}  // namespace firth
