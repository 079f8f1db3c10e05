#pragma once

#include "trainer/corpus/corpus.h"

namespace firth {

// Trains skip-gram or CBOW into the vectors and the losses of `space`, whose record has the options.
Status TrainPredictive(const Corpus& corpus, const Workshop& workshop, Space& space);

}  // namespace firth
