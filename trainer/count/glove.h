#pragma once

#include "trainer/corpus/corpus.h"

namespace firth {

// Trains GloVe into the vectors and the losses of `space`, whose record has the options. A word's
// vector is the sum of its word and context vectors.
Status TrainGlove(const Corpus& corpus, const TrainingContext& training, Space& space);

}  // namespace firth
