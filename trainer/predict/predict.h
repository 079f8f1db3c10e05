#pragma once

#include "trainer/corpus/corpus.h"

namespace firth {

// Trains skip-gram or CBOW into the vectors and the losses of `space`, whose record has the
// options. Words that `base` has start from their vectors there.
Status TrainPredictive(const Corpus& corpus, const Workshop& workshop, Space& space,
                       const Space* base = nullptr);

}  // namespace firth
