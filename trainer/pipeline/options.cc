#include "trainer/pipeline/options.h"

#include <vector>

#include <google/protobuf/util/message_differencer.h>

#include "lib/space/names.h"
#include "lib/space/space.h"
#include "trainer/predict/objective.h"

namespace firth {
namespace {

using Options = v1::TrainingOptions;

// Each Add...Defaults sets the options that apply, taking from `given` the choices on which others
// depend.
void AddPredictiveDefaults(const Options& given, Options& options) {
  options.set_dim(100);
  options.set_window(5);
  options.set_epochs(5);
  options.set_sample(1e-4);
  options.set_learning_rate(options.model() == v1::MODEL_CBOW ? 0.05 : 0.025);
  options.set_seed(1);
  options.set_objective(given.has_objective() ? given.objective() : v1::OBJECTIVE_NEGATIVE);
  if (options.objective() == v1::OBJECTIVE_NEGATIVE ||
      options.objective() == v1::OBJECTIVE_COMBINED)
    options.set_negative(5);
}

void AddGloveDefaults(Options& options) {
  options.set_dim(100);
  options.set_window(10);
  options.set_window_shape(v1::WINDOW_SHAPE_HARMONIC);
  options.set_epochs(25);
  options.set_learning_rate(0.05);
  options.set_x_max(10);
  options.set_seed(1);
}

v1::Weighting PresetWeighting(v1::Model model) {
  if (model == v1::MODEL_LSA) return v1::WEIGHTING_LOG_ENTROPY;
  return model == v1::MODEL_PPMI || model == v1::MODEL_SVD ? v1::WEIGHTING_PPMI
                                                           : v1::WEIGHTING_NONE;
}

v1::Reduction PresetReduction(v1::Model model, const Options& given) {
  if (model == v1::MODEL_LSA || model == v1::MODEL_SVD) return v1::REDUCTION_SVD;
  return model == v1::MODEL_HAL && given.has_dim() ? v1::REDUCTION_ENTROPY : v1::REDUCTION_NONE;
}

void AddCountDefaults(const Options& given, Options& options) {
  const bool hal = options.model() == v1::MODEL_HAL;
  const bool lsa = options.model() == v1::MODEL_LSA;
  options.set_matrix(lsa ? v1::MATRIX_KIND_TERM_DOCUMENT : v1::MATRIX_KIND_TERM_TERM);
  if (given.has_matrix()) options.set_matrix(given.matrix());
  if (options.matrix() == v1::MATRIX_KIND_TERM_TERM) {
    options.set_window(hal ? 10 : 5);
    options.set_window_shape(hal ? v1::WINDOW_SHAPE_RAMP : v1::WINDOW_SHAPE_FLAT);
    options.set_sides(hal ? v1::SIDES_SEPARATE : v1::SIDES_SYMMETRIC);
    options.set_max_contexts(0);
  }
  options.set_weighting(given.has_weighting() ? given.weighting()
                                              : PresetWeighting(options.model()));
  if (options.weighting() == v1::WEIGHTING_PMI || options.weighting() == v1::WEIGHTING_PPMI) {
    options.set_smoothing(0);
    options.set_context_smoothing(1);
    options.set_shift(1);
  }
  options.set_reduction(given.has_reduction() ? given.reduction()
                                              : PresetReduction(options.model(), given));
  if (options.reduction() != v1::REDUCTION_NONE) options.set_dim(300);
  if (options.reduction() == v1::REDUCTION_SVD) {
    options.set_singular_exponent(options.model() == v1::MODEL_SVD ? 0.5 : 1);
    options.set_seed(1);
  }
  options.set_unit_rows(hal);
  if (hal) options.set_metric(v1::METRIC_EUCLIDEAN);
}

Options DefaultsFor(const Options& given) {
  Options options;
  options.set_model(given.has_model() ? given.model() : v1::MODEL_SKIPGRAM);
  options.set_metric(v1::METRIC_COSINE);
  switch (options.model()) {
    case v1::MODEL_SKIPGRAM:
    case v1::MODEL_CBOW:
      AddPredictiveDefaults(given, options);
      break;
    case v1::MODEL_GLOVE:
      AddGloveDefaults(options);
      break;
    default:
      AddCountDefaults(given, options);
  }
  if (options.matrix() != v1::MATRIX_KIND_TABLE) {
    options.set_tokenizer(v1::TOKENIZER_UNICODE);
    options.set_min_count(5);
    options.set_max_words(0);
    options.set_phrases(given.phrases());
    if (options.phrases() > 0) options.set_phrase_threshold(100);
  }
  return options;
}

// The choices that decide which other options apply.
std::string Describe(const Options& options) {
  std::string text = "--model " + NameOf(options.model());
  if (options.has_objective()) text += " --objective " + NameOf(options.objective());
  if (!options.has_matrix()) return text;
  return fmt::format("{} --matrix {} --weighting {} --reduction {}", text, NameOf(options.matrix()),
                     NameOf(options.weighting()), NameOf(options.reduction()));
}

Status CheckRanges(const Options& options) {
  Status status;
  const auto check = [&](const char* flag, bool set, double value, double least, double most) {
    if (set && !(value >= least && value <= most)) {
      status.Update(Invalid("{} is {:g}; it must be from {:g} to {:g}", flag, value, least, most));
    }
  };
  const bool svd = options.reduction() == v1::REDUCTION_SVD;
  const size_t most_columns = options.has_reduction() ? kMaxWords : kMaxDenseDimension;
  check("--dim", options.has_dim(), options.dim(), svd ? 2 : 1, svd ? 5000 : most_columns);
  check("--window", options.has_window(), options.window(), 1, 1000);
  check("--epochs", options.has_epochs(), options.epochs(), 1, 100'000);
  check("--negative", options.has_negative(), options.negative(), 1, kMostNegatives);
  check("--sample", options.has_sample(), options.sample(), 0, 1);
  check("--learning-rate", options.has_learning_rate(), options.learning_rate(), 1e-12, 1e38);
  check("--smoothing", options.has_smoothing(), options.smoothing(), 0, 1e9);
  check("--context-smoothing", options.has_context_smoothing(), options.context_smoothing(), 0.01,
        1);
  check("--shift", options.has_shift(), options.shift(), 1e-6, 1e6);
  check("--singular-exponent", options.has_singular_exponent(), options.singular_exponent(), -1, 2);
  check("--phrases", options.has_phrases(), options.phrases(), 0, Phrases::kMostPasses);
  check("--phrase-threshold", options.has_phrase_threshold(), options.phrase_threshold(), 0, 1e18);
  check("--x-max", options.has_x_max(), options.x_max(), 1e-6, 1e18);
  return status;
}

}  // namespace

StatusOr<Options> CompleteOptions(const Options& given) {
  Options options = DefaultsFor(given);
  if (given.matrix() == v1::MATRIX_KIND_TABLE && !options.has_matrix()) {
    return Invalid("--counts needs --model count, ppmi, svd, lsa or hal");
  }
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Options::GetReflection()->ListFields(given, &fields);
  for (const auto* field : fields) {
    if (!Options::GetReflection()->HasField(options, field)) {
      return Invalid("{} means nothing with {}", FlagOf(field),
                     field->name() == "phrase_threshold" ? "--phrases 0" : Describe(options));
    }
  }
  options.MergeFrom(given);
  FIRTH_RETURN_IF_ERROR(CheckRanges(options));
  return options;
}

StatusOr<Options> ContinuedOptions(const Options& base, const Options& given) {
  if (!base.has_objective())
    return Invalid("only a skip-gram or CBOW space that firth trained can be trained further");
  Options options = base;
  options.MergeFrom(given);
  for (const char* name :
       {"model", "dim", "objective", "tokenizer", "phrases", "phrase_threshold"}) {
    const auto* field = Options::GetDescriptor()->FindFieldByName(name);
    if (!google::protobuf::util::MessageDifferencer().CompareWithFields(base, options, {field},
                                                                        {field})) {
      return Invalid("{} cannot change when a space is trained further", FlagOf(field));
    }
  }
  return CompleteOptions(options);
}

}  // namespace firth
