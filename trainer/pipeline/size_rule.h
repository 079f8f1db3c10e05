// The options that follow the size of the corpus, unless the user set them. docs/models.md gives
// the rule as a table.
#pragma once

#include <cstdint>

#include "firth/v1/space.pb.h"

namespace firth {

// A blend's dimension, window, epochs, minimum count and sample.
void FitBlendToTokens(uint64_t tokens, v1::TrainingOptions& options);

// The number of buckets, if there are subwords, and with it the record's description of them.
void FitToVocabulary(size_t words, size_t buckets_per_word, v1::SpaceRecord& record);

}  // namespace firth
