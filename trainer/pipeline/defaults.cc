#include "trainer/pipeline/defaults.h"

namespace firth {
namespace {

using Options = v1::TrainingOptions;

// For every model that reads text.
void AddCorpusDefaults(Defaults& defaults) {
  Options& options = defaults.values;
  options.set_tokenizer(v1::TOKENIZER_UNICODE);
  options.set_min_count(5);
  options.set_max_words(0);
  options.set_phrases(defaults.given.phrases());
  if (options.phrases() > 0) options.set_phrase_threshold(100);
}

void AddSubwordDefaults(bool subwords, Defaults& defaults) {
  defaults.without_value.insert(Options::kSubwordsFieldNumber);
  if (!subwords) return;
  defaults.values.set_subwords(true);
  defaults.values.set_min_ngram(3);
  defaults.values.set_max_ngram(6);
  defaults.without_value.insert(Options::kBucketsFieldNumber);
}

void AddPredictiveDefaults(double learning_rate, Defaults& defaults) {
  const Options& given = defaults.given;
  Options& options = defaults.values;
  AddCorpusDefaults(defaults);
  AddSubwordDefaults(given.subwords(), defaults);
  options.set_dim(100);
  options.set_window(5);
  options.set_epochs(5);
  options.set_sample(1e-4);
  options.set_learning_rate(learning_rate);
  options.set_seed(1);
  options.set_objective(given.has_objective() ? given.objective() : v1::OBJECTIVE_NEGATIVE);
  if (options.objective() == v1::OBJECTIVE_NEGATIVE ||
      options.objective() == v1::OBJECTIVE_COMBINED)
    options.set_negative(5);
}

// A count model's choice at each stage of the pipeline.
struct CountPreset {
  v1::MatrixKind matrix = v1::MATRIX_KIND_TERM_TERM;
  uint32_t window = 5;
  v1::WindowShape window_shape = v1::WINDOW_SHAPE_FLAT;
  v1::Sides sides = v1::SIDES_SYMMETRIC;
  v1::Weighting weighting = v1::WEIGHTING_NONE;
  v1::Reduction reduction = v1::REDUCTION_NONE;
  double singular_exponent = 1;
  bool unit_rows = false;
};

void AddPreset(const CountPreset& preset, Defaults& defaults) {
  const Options& given = defaults.given;
  Options& options = defaults.values;
  options.set_matrix(given.has_matrix() ? given.matrix() : preset.matrix);
  if (options.matrix() != v1::MATRIX_KIND_TABLE) AddCorpusDefaults(defaults);
  if (options.matrix() == v1::MATRIX_KIND_TERM_TERM) {
    options.set_window(preset.window);
    options.set_window_shape(preset.window_shape);
    options.set_sides(preset.sides);
    options.set_max_contexts(0);
  }
  options.set_weighting(given.has_weighting() ? given.weighting() : preset.weighting);
  if (options.weighting() == v1::WEIGHTING_PMI || options.weighting() == v1::WEIGHTING_PPMI) {
    options.set_smoothing(0);
    options.set_context_smoothing(1);
    options.set_shift(1);
  }
  options.set_reduction(given.has_reduction() ? given.reduction() : preset.reduction);
  if (options.reduction() != v1::REDUCTION_NONE) options.set_dim(300);
  if (options.reduction() == v1::REDUCTION_SVD) {
    options.set_singular_exponent(preset.singular_exponent);
    options.set_seed(1);
  }
  options.set_unit_rows(preset.unit_rows);
}

}  // namespace

void AddBlendDefaults(Defaults& defaults) {
  AddCorpusDefaults(defaults);
  AddSubwordDefaults(!defaults.given.has_subwords() || defaults.given.subwords(), defaults);
  defaults.values.set_negative(5);
  defaults.values.set_learning_rate(0.075);
  defaults.values.set_seed(1);
  // FitBlendToTokens chooses these.
  defaults.values.clear_min_count();
  defaults.without_value.insert({Options::kMinCountFieldNumber, Options::kDimFieldNumber,
                                 Options::kEpochsFieldNumber, Options::kSampleFieldNumber,
                                 Options::kWindowFieldNumber});
}

void AddSkipGramDefaults(Defaults& defaults) {
  AddPredictiveDefaults(defaults.given.subwords() ? 0.04 : 0.025, defaults);
}

void AddCbowDefaults(Defaults& defaults) {
  AddPredictiveDefaults(0.05, defaults);
  defaults.without_value.insert(Options::kPositionWeightsFieldNumber);
}

void AddSearchDefaults(Defaults& defaults) {
  Options& options = defaults.values;
  options.set_dim(256);
  options.set_min_count(1);
  options.set_max_words(150'000);  // Rarer stems are found as keywords only.
  options.set_learning_rate(0.3);
  options.set_seed(1);
  defaults.without_value.insert({Options::kEpochsFieldNumber, Options::kLanguageFieldNumber});
}

void AddGloveDefaults(Defaults& defaults) {
  Options& options = defaults.values;
  AddCorpusDefaults(defaults);
  options.set_dim(100);
  options.set_window(10);
  options.set_window_shape(v1::WINDOW_SHAPE_HARMONIC);
  options.set_epochs(25);
  options.set_learning_rate(0.05);
  options.set_x_max(10);
  options.set_seed(1);
}

void AddCountDefaults(Defaults& defaults) { AddPreset({}, defaults); }

void AddPpmiDefaults(Defaults& defaults) { AddPreset({.weighting = v1::WEIGHTING_PPMI}, defaults); }

void AddSvdDefaults(Defaults& defaults) {
  AddPreset(
      {.weighting = v1::WEIGHTING_PPMI, .reduction = v1::REDUCTION_SVD, .singular_exponent = 0.5},
      defaults);
}

void AddLsaDefaults(Defaults& defaults) {
  AddPreset({.matrix = v1::MATRIX_KIND_TERM_DOCUMENT,
             .weighting = v1::WEIGHTING_LOG_ENTROPY,
             .reduction = v1::REDUCTION_SVD},
            defaults);
}

void AddHalDefaults(Defaults& defaults) {
  AddPreset({.window = 10,
             .window_shape = v1::WINDOW_SHAPE_RAMP,
             .sides = v1::SIDES_SEPARATE,
             .reduction = defaults.given.has_dim() ? v1::REDUCTION_ENTROPY : v1::REDUCTION_NONE,
             .unit_rows = true},
            defaults);
  defaults.values.set_metric(v1::METRIC_EUCLIDEAN);
}

}  // namespace firth
