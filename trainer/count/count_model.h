#pragma once

#include "lib/space/space.h"
#include "trainer/corpus/training_context.h"

namespace firth {

// Stages 2 and 3: weights and reduces the counts in `space`, as the options in its record say.
Status WeighAndReduce(const TrainingContext& training, Space& space);

}  // namespace firth
