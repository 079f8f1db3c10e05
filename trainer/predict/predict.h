#pragma once

#include "trainer/corpus/corpus.h"

namespace firth {

// Trains skip-gram or CBOW into the vectors and the losses of `space`, whose record has the
// options. If it has members, they are trained instead, side by side in one run. What `base`
// learned is the starting point.
Status TrainPredictive(const Corpus& corpus, const TrainingContext& training, Space& space,
                       const Space* base = nullptr);

}  // namespace firth
