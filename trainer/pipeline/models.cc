#include "trainer/pipeline/models.h"

#include <algorithm>
#include <array>

#include "trainer/blend/blend.h"
#include "trainer/count/counting.h"
#include "trainer/count/glove.h"
#include "trainer/pipeline/size_rule.h"
#include "trainer/predict/predict.h"
#include "trainer/search/search_model.h"

namespace firth {
namespace {

template <Status (*Train)(const Corpus&, const TrainingContext&, Space&)>
Status WithoutBase(const Corpus& corpus, const TrainingContext& training, Space& space,
                   const Space* /*base*/) {
  return Train(corpus, training, space);
}

// The count models are presets of one pipeline, which the options then steer.
constexpr ModelTraits CountModel(v1::Model model, void (*add_defaults)(Defaults&)) {
  return {model, add_defaults, WithoutBase<CountMatrix>};
}

constexpr std::array kModels = {
    // A blend keeps two sets of buckets, and loses little by their being crowded.
    ModelTraits{.model = v1::MODEL_BLEND,
                .add_defaults = AddBlendDefaults,
                .train = TrainBlend,
                .predictive = true,
                .fit_to_tokens = FitBlendToTokens,
                .buckets_per_word = 2,
                .most_dimensions = 2000},
    ModelTraits{.model = v1::MODEL_SKIPGRAM,
                .add_defaults = AddSkipGramDefaults,
                .train = TrainPredictive,
                .predictive = true},
    ModelTraits{.model = v1::MODEL_CBOW,
                .add_defaults = AddCbowDefaults,
                .train = TrainPredictive,
                .predictive = true},
    ModelTraits{.model = v1::MODEL_SEARCH,
                .add_defaults = AddSearchDefaults,
                .train_on_documents = TrainSearchModel,
                .most_dimensions = 2000},
    ModelTraits{.model = v1::MODEL_GLOVE,
                .add_defaults = AddGloveDefaults,
                .train = WithoutBase<TrainGlove>},
    CountModel(v1::MODEL_COUNT, AddCountDefaults),
    CountModel(v1::MODEL_PPMI, AddPpmiDefaults),
    CountModel(v1::MODEL_SVD, AddSvdDefaults),
    CountModel(v1::MODEL_LSA, AddLsaDefaults),
    CountModel(v1::MODEL_HAL, AddHalDefaults),
};

}  // namespace

const ModelTraits* TraitsOf(v1::Model model) {
  const auto* found = std::ranges::find(kModels, model, &ModelTraits::model);
  return found == kModels.end() ? nullptr : found;
}

}  // namespace firth
