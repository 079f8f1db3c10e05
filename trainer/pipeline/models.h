// The one table of models. Nothing else in the trainer's driver, the store or the server asks which
// model a space has: they ask this table, or the record for what the space can do.
#pragma once

#include <cstdint>

#include "lib/space/space.h"
#include "trainer/corpus/corpus.h"
#include "trainer/pipeline/defaults.h"

namespace firth {

struct ModelTraits {
  v1::Model model;
  // Says which options apply, and their defaults.
  void (*add_defaults)(Defaults& defaults);
  // Fills `space`, whose record has the options. `base` is null unless the model is predictive.
  Status (*train)(const Corpus& corpus, const TrainingContext& training, Space& space,
                  const Space* base);
  // In place of `train`, for a model that keeps its documents and so reads them itself.
  Status (*train_on_documents)(const RecordSource& source, const fs::path& pairs,
                               const TrainingContext& training, Space& space) = nullptr;
  // It can be trained further, and across ranks.
  bool predictive = false;
  // Sets the options that follow the size of the corpus, if it has any.
  void (*fit_to_tokens)(uint64_t tokens, v1::TrainingOptions& options) = nullptr;
  // Of n-grams, unless the user chose their number.
  size_t buckets_per_word = 8;
  size_t most_dimensions = kMaxDenseDimension;
};

constexpr v1::Model kDefaultModel = v1::MODEL_BLEND;

// Null for a model that this release cannot train, as for the record of imported vectors.
const ModelTraits* TraitsOf(v1::Model model);

}  // namespace firth
