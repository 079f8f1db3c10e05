#pragma once

#include "lib/records/records.h"
#include "lib/space/space.h"
#include "trainer/corpus/training_context.h"

namespace firth {

// A stored space to train further.
struct Base {
  std::string name;
  Space space;
};

// Runs the stages of a model in order. `options` come from CompleteOptions. For a table of counts,
// `source` has its one path. `pairs` is a log of queries, for the search model.
StatusOr<Space> Train(const RecordSource& source, const v1::TrainingOptions& options,
                      const TrainingContext& training, const Base* base = nullptr,
                      const fs::path& pairs = {});

}  // namespace firth
