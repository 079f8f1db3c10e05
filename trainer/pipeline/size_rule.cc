#include "trainer/pipeline/size_rule.h"

#include <algorithm>
#include <cmath>

namespace firth {

void FitBlendToTokens(uint64_t tokens, v1::TrainingOptions& options) {
  // The settings were chosen at 40 million tokens.
  const double size = std::max<uint64_t>(1, tokens) / 40e6;
  const auto whole = [](double value, long least, long most) {
    return std::clamp(std::lround(value), least, most);
  };
  if (!options.has_dim())
    options.set_dim(tokens < 1'000'000 ? 100 : tokens < 10'000'000 ? 200 : 300);
  // A little text has too few close pairs to show what words are about.
  if (!options.has_window()) options.set_window(tokens < 1'000'000 ? 16 : 8);
  if (!options.has_epochs()) options.set_epochs(whole(7 / std::cbrt(size), 3, 50));
  if (!options.has_min_count()) options.set_min_count(whole(5 * std::cbrt(size), 2, 100));
  if (!options.has_sample()) options.set_sample(std::clamp(8e-5 / std::sqrt(size), 1e-5, 1.0));
}

void FitToVocabulary(size_t words, size_t buckets_per_word, v1::SpaceRecord& record) {
  v1::TrainingOptions& options = *record.mutable_options();
  if (!options.subwords()) return;
  if (!options.has_buckets())
    options.set_buckets(std::min<size_t>(buckets_per_word * words + 10'000, 2'000'000));
  v1::Subwords& subwords = *record.mutable_subwords();
  subwords.set_min_length(options.min_ngram());
  subwords.set_max_length(options.max_ngram());
  subwords.set_buckets(options.buckets());
  subwords.set_only_known(true);
}

}  // namespace firth
