#pragma once

#include "lib/records/records.h"
#include "lib/space/space.h"
#include "trainer/corpus/training_context.h"

namespace firth {

// Learns a vector for each stem from the documents, and from the log of queries in `pairs` if that
// names a file. Fills `space`, whose record has the options, with those and the indexed documents.
Status TrainSearchModel(const RecordSource& source, const fs::path& pairs,
                        const TrainingContext& training, Space& space);

}  // namespace firth
