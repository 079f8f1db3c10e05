#include "trainer/blend/blend.h"

#include <algorithm>
#include <cmath>

#include "lib/base/machine.h"
#include "trainer/blend/join.h"
#include "trainer/blend/spelling.h"
#include "trainer/count/linear_algebra.h"
#include "trainer/predict/predict.h"

namespace firth {
namespace {

// Reaches further than the other member, and sees fewer function words.
Space TopicMember(const v1::TrainingOptions& blend) {
  Space member;
  v1::TrainingOptions& options = *member.record.mutable_options() = blend;
  options.set_model(v1::MODEL_SKIPGRAM);
  options.set_sample(blend.sample() / 4);
  options.set_learning_rate(blend.learning_rate() / 3);
  options.set_window(2 * blend.window());
  return member;
}

// Two lengths of n-gram are half the work of fastText's four, and let spelling weigh less.
Space UsageMember(const v1::SpaceRecord& blend) {
  Space member;
  v1::TrainingOptions& options = *member.record.mutable_options() = blend.options();
  options.set_model(v1::MODEL_CBOW);
  options.set_position_weights(true);
  options.set_seed(~options.seed());
  if (blend.has_subwords()) {
    v1::Subwords& subwords = *member.record.mutable_subwords() = blend.subwords();
    subwords.set_min_length(4);
    subwords.set_max_length(5);
  }
  return member;
}

// Moves each vector toward what its spelling predicts, and gives unknown words that prediction.
void UseSpelling(const Vocabulary& vocabulary, size_t threads, Space& space) {
  // More of it answers more analogies about grammar, and fewer about meaning.
  constexpr float kShare = 0.27F;
  const Spelling spelling(vocabulary.words, space.record.subwords());
  Matrix& vectors = space.vectors.mutable_dense();
  std::vector<float> trust(vocabulary.size(), 0.7F);
  spelling.Add(spelling.Fit(vectors, trust), kShare, vectors);
  space.vectors.ScaleRowsToUnitLength(threads);
  // A misspelling should land by the common word that it resembles, rather than a rare one.
  const double usual_count = vocabulary.counts[vocabulary.size() / 4];
  std::ranges::transform(vocabulary.counts, trust.begin(), [&](uint64_t count) {
    return std::min(14.0, std::sqrt(count / usual_count));
  });
  // One typing error spoils most of a word's n-grams. The vectors have length 1.
  space.record.mutable_subwords()->set_intended_word_weight(0.5F);
  // The buckets are twice as many as the words, and their fit is far coarser than 16 bits.
  space.subwords =
      QuantizedMatrix(spelling.Fit(vectors, trust), QuantizedMatrix::Precision::kInt16);
}

// The peak comes after the last epoch. The members' inputs, outputs and buckets are then held with
// the joined vectors, and with the residuals and buckets of the spelling or the state as it is
// stored.
double PeakBytes(size_t words, const v1::SpaceRecord& record) {
  const double rows = 6.0 * words + 2.75 * record.subwords().buckets();
  return rows * RoundUp(record.options().dim(), Matrix::kLineFloats) * sizeof(float);
}

}  // namespace

Status TrainBlend(const Corpus& corpus, const TrainingContext& training, Space& space,
                  const Space* base) {
  space.members.push_back(TopicMember(space.record.options()));
  space.members.push_back(UsageMember(space.record));
  if (training.leads()) {
    FIRTH_RETURN_IF_ERROR(StartLinearAlgebra(training.threads));
    FIRTH_RETURN_IF_ERROR(
        CheckMemory(PeakBytes(corpus.vocabulary.size(), space.record), "training"));
  }
  FIRTH_RETURN_IF_ERROR(TrainPredictive(corpus, training, space, base));
  if (!training.leads()) return OkStatus();

  FIRTH_ASSIGN_OR_RETURN(space.vectors,
                         JoinMembers(space.members[0], space.members[1], training.threads));
  space.vectors.ScaleRowsToUnitLength(training.threads);
  if (space.record.has_subwords()) UseSpelling(corpus.vocabulary, training.threads, space);
  return OkStatus();
}

}  // namespace firth
