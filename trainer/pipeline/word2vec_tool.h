// Training as the original word2vec tool offers it, on our stages.
#pragma once

#include "lib/space/space.h"
#include "trainer/corpus/training_context.h"

namespace firth {

struct Word2VecJob {
  fs::path corpus;
  fs::path read_vocabulary;  // "WORD COUNT" lines, to use in place of the corpus's counts.
  fs::path save_vocabulary;
  bool train = true;
  v1::TrainingOptions options;  // From CompleteOptions.
};

// As in the tool, the first word is "</s>", the end of a line, whose vector is never trained.
StatusOr<Space> RunWord2Vec(const Word2VecJob& job, const TrainingContext& training);

}  // namespace firth
