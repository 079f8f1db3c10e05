#pragma once

#include "trainer/corpus/corpus.h"

namespace firth {

// Joins the corpus's phrases in as many passes as `options` ask for, and gives it a new vocabulary.
// A pair is a phrase if (count(a b) - min_count) * tokens / (count(a) * count(b)) is above the
// threshold: word2phrase's score, eq. 6 of Mikolov et al. (2013).
StatusOr<Phrases> LearnPhrases(const v1::TrainingOptions& options, const TrainingContext& training,
                               Corpus& corpus);

}  // namespace firth
