#pragma once

#include "trainer/corpus/corpus.h"

namespace firth {

// The default model: a skip-gram network for what a word is about, and a CBOW network with position
// weights and n-grams for how it is used, joined into one space. docs/models.md has the recipe.
// Among ranks, only the first gets the vectors.
Status TrainBlend(const Corpus& corpus, const TrainingContext& training, Space& space,
                  const Space* base);

}  // namespace firth
