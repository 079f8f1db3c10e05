#include "trainer/pipeline/options.h"

#include <vector>

#include <google/protobuf/util/message_differencer.h>

#include "lib/space/names.h"
#include "lib/space/space.h"
#include "trainer/pipeline/models.h"
#include "trainer/predict/objective.h"
#include "trainer/search/language.h"

namespace firth {
namespace {

using Options = v1::TrainingOptions;

// The choices that decide which other options apply.
std::string Describe(const Defaults& defaults) {
  const Options& options = defaults.values;
  std::string text = "--model " + NameOf(options.model());
  if (options.has_objective()) text += " --objective " + NameOf(options.objective());
  if (defaults.without_value.contains(Options::kSubwordsFieldNumber))
    text += options.subwords() ? " --subwords" : " --no-subwords";
  if (!options.has_matrix()) return text;
  return fmt::format("{} --matrix {} --weighting {} --reduction {}", text, NameOf(options.matrix()),
                     NameOf(options.weighting()), NameOf(options.reduction()));
}

Status CheckRanges(const Options& options, const ModelTraits& traits) {
  Status status;
  const auto check = [&](const char* flag, bool set, double value, double least, double most) {
    if (set && !(value >= least && value <= most)) {
      status.Update(Invalid("{} is {:g}; it must be from {:g} to {:g}", flag, value, least, most));
    }
  };
  const bool svd = options.reduction() == v1::REDUCTION_SVD;
  const size_t most_columns = options.has_reduction() ? kMaxWords : traits.most_dimensions;
  check("--dim", options.has_dim(), options.dim(), svd ? 2 : 1, svd ? 5000 : most_columns);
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
  const ModelTraits* traits = TraitsOf(given.has_model() ? given.model() : kDefaultModel);
  if (traits == nullptr) return Invalid("there is no model {}", static_cast<int>(given.model()));
  Defaults defaults{given};
  Options& options = defaults.values;
  options.set_model(traits->model);
  options.set_metric(v1::METRIC_COSINE);
  traits->add_defaults(defaults);
  if (given.matrix() == v1::MATRIX_KIND_TABLE && !options.has_matrix()) {
    return Invalid("--counts needs --model count, ppmi, svd, lsa or hal");
  }
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Options::GetReflection()->ListFields(given, &fields);
  for (const auto* field : fields) {
    if (!Options::GetReflection()->HasField(options, field) &&
        !defaults.without_value.contains(field->number())) {
      return Invalid("{} means nothing with {}", FlagOf(field),
                     field->name() == "phrase_threshold" ? "--phrases 0" : Describe(defaults));
    }
  }
  options.MergeFrom(given);
  if (options.has_language()) {
    FIRTH_ASSIGN_OR_RETURN(*options.mutable_language(), StemmerFor(options.language()));
  }
  FIRTH_RETURN_IF_ERROR(CheckRanges(options, *traits));
  return options;
}

bool IsPredictive(const Options& options) {
  const ModelTraits* traits = TraitsOf(options.model());
  return traits != nullptr && traits->predictive;
}

bool IsForSearch(const Options& options) {
  const ModelTraits* traits = TraitsOf(options.model());
  return traits != nullptr && traits->train_on_documents != nullptr;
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
