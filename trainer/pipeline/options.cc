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
void AddSubwordDefaults(bool subwords, Options& options) {
  options.set_subwords(subwords);
  if (!subwords) return;
  options.set_min_ngram(3);
  options.set_max_ngram(6);
  options.set_buckets(0);
}

// A zero here, or for the buckets, only shows that the option applies; see size_rule.h.
void AddBlendDefaults(const Options& given, Options& options) {
  options.set_dim(0);
  options.set_epochs(0);
  options.set_sample(0);
  options.set_window(0);
  options.set_negative(5);
  options.set_learning_rate(0.075);
  options.set_seed(1);
  AddSubwordDefaults(!given.has_subwords() || given.subwords(), options);
}

void AddPredictiveDefaults(const Options& given, Options& options) {
  options.set_dim(100);
  options.set_window(5);
  options.set_epochs(5);
  options.set_sample(1e-4);
  const bool cbow = options.model() == v1::MODEL_CBOW;
  options.set_learning_rate(cbow ? 0.05 : given.subwords() ? 0.04 : 0.025);
  if (cbow) options.set_position_weights(false);
  AddSubwordDefaults(given.subwords(), options);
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
  options.set_model(given.has_model() ? given.model() : v1::MODEL_BLEND);
  options.set_metric(v1::METRIC_COSINE);
  switch (options.model()) {
    case v1::MODEL_BLEND:
      AddBlendDefaults(given, options);
      break;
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
  if (options.has_subwords()) text += options.subwords() ? " --subwords" : " --no-subwords";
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
  check("--dim", options.has_dim(), options.dim(), svd ? 2 : 1,
        svd                                  ? 5000
        : options.model() == v1::MODEL_BLEND ? 2000
                                             : most_columns);
  check("--window", options.has_window(), options.window(), 1, 1000);
  check("--epochs", options.has_epochs(), options.epochs(), 1, 100'000);
  check("--negative", options.has_negative(), options.negative(), 1, kMostNegatives);
  check("--sample", options.has_sample(), options.sample(), 0, 1);
  check("--learning-rate", options.has_learning_rate(), options.learning_rate(), 1e-12, 1e38);
  check("--max-ngram", options.has_max_ngram(), options.max_ngram(), 1, 20);
  check("--min-ngram", options.has_min_ngram(), options.min_ngram(), 1, options.max_ngram());
  check("--buckets", options.has_buckets(), options.buckets(), 1, 100'000'000);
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
  // A record names a switch only if it is on or was given.
  if (!options.subwords()) options.clear_subwords();
  options.clear_position_weights();
  options.clear_buckets();
  if (options.model() == v1::MODEL_BLEND) {
    options.clear_dim();
    options.clear_window();
    options.clear_epochs();
    options.clear_sample();
    options.clear_min_count();
  }
  options.MergeFrom(given);
  FIRTH_RETURN_IF_ERROR(CheckRanges(options));
  return options;
}

bool IsPredictive(const Options& options) {
  return options.has_objective() || options.model() == v1::MODEL_BLEND;
}

StatusOr<Options> ContinuedOptions(const Options& base, const Options& given) {
  if (!IsPredictive(base))
    return Invalid(
        "only a blend, skip-gram or CBOW space that firth trained can be trained further");
  Options options = base;
  options.MergeFrom(given);
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_message_field_comparison(differencer.EQUIVALENT);
  for (const char* name : {"model", "dim", "objective", "tokenizer", "phrases", "phrase_threshold",
                           "position_weights", "subwords", "min_ngram", "max_ngram", "buckets"}) {
    const auto* field = Options::GetDescriptor()->FindFieldByName(name);
    if (!differencer.CompareWithFields(base, options, {field}, {field})) {
      return Invalid("{} cannot change when a space is trained further", FlagOf(field));
    }
  }
  return CompleteOptions(options);
}

}  // namespace firth
