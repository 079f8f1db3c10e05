#include "trainer/align/align.h"

#include <cmath>

#include "lib/base/random.h"
#include "tests/trainer/training.h"

namespace firth {
namespace {

class Aligning : public TrainingTest {
 protected:
  // The mean cosine between each word's two vectors.
  static double Agreement(const Space& a, const Space& b) {
    double sum = 0;
    for (WordId word = 0; word < a.vocabulary.size(); ++word) {
      const WordId other = b.vocabulary.words.Find(a.vocabulary.words[word]).value();
      sum += PlainScore(a.vectors.Row(word), b.vectors.Row(other), v1::METRIC_COSINE);
    }
    return sum / a.vocabulary.size();
  }
};

TEST_F(Aligning, UndoesAnyRotation) {
  Replaced old{4, RandomSpace(200, 24, 1)};
  Space turned = RandomSpace(200, 24, 1);
  Random random(5);
  for (int turn = 0; turn < 300; ++turn) {
    const size_t i = random.Below(12);
    const size_t j = 12 + random.Below(12);
    const float angle = 6 * random.Centered();
    for (size_t row = 0; row < 200; ++row) {
      const std::span<float> v = turned.vectors.mutable_dense()[row];
      std::tie(v[i], v[j]) = std::pair(std::cos(angle) * v[i] - std::sin(angle) * v[j],
                                       std::sin(angle) * v[i] + std::cos(angle) * v[j]);
    }
  }
  const auto as_trained = AllRows(turned);
  ASSERT_LT(Agreement(turned, old.space), 0.5);
  ASSERT_OK(AlignTo(old, 1, turned));
  EXPECT_EQ(turned.record.alignment().since(), 4);
  EXPECT_NEAR(turned.record.alignment().cosine(), 1, 1e-5);
  const auto near = [](const std::vector<float>& row) {
    return testing::Pointwise(testing::FloatNear(1e-4), row);
  };
  for (size_t row = 0; row < 200; ++row)
    ASSERT_THAT(turned.vectors.Row(row), near(old.space.vectors.Row(row)));
  ASSERT_OK(UndoAlignment(turned));
  for (size_t row = 0; row < 200; ++row)
    ASSERT_THAT(turned.vectors.Row(row), near(as_trained[row]));
}

TEST_F(Aligning, ChangesNoScoreWithinTheVersion) {
  const std::string options =
      "model: MODEL_SKIPGRAM dim: 16 sample: 0 epochs: 2 subwords: true seed: ";
  const Replaced old{1, Ok(TrainOn(TopicText(2000, 1), options + "1"))};
  const Space plain = Ok(TrainOn(TopicText(2000, 2), options + "2"));
  training_.replaced = &old;
  const Space aligned = Ok(TrainOn(TopicText(2000, 2), options + "2"));
  EXPECT_LT(Agreement(plain, old.space), 0.6);
  EXPECT_GT(Agreement(aligned, old.space), 0.95);
  for (size_t row = 1; row < plain.vectors.rows(); ++row) {
    ASSERT_NEAR(PlainScore(plain.vectors.Row(row), plain.vectors.Row(0), v1::METRIC_EUCLIDEAN),
                PlainScore(aligned.vectors.Row(row), aligned.vectors.Row(0), v1::METRIC_EUCLIDEAN),
                1e-4);
  }
  for (size_t bucket = 0; bucket < plain.subwords.rows(); ++bucket) {
    ASSERT_NEAR(PlainScore(plain.subwords[bucket], plain.vectors.Row(0), v1::METRIC_DOT),
                PlainScore(aligned.subwords[bucket], aligned.vectors.Row(0), v1::METRIC_DOT), 1e-4);
  }
}

TEST_F(Aligning, SaysWhyVersionsCannotBeCompared) {
  const Replaced old{1, Ok(TrainOn(TopicText(300, 1), "model: MODEL_SVD dim: 8"))};
  training_.replaced = &old;
  for (const auto& [text, options, reason] :
       {std::tuple{TopicText(300, 1), "model: MODEL_SVD dim: 6", "the dimension was 8 and is 6"},
        {TopicText(300, 1), "model: MODEL_GLOVE dim: 8", "the model was svd and is glove"},
        {"p q r s t u v w x y z p r t v x z q s u w y", "model: MODEL_SVD dim: 8 min_count: 1",
         "they share few words"}}) {
    const v1::Alignment alignment = Ok(TrainOn(text, options)).record.alignment();
    EXPECT_EQ(alignment.since(), 0);
    EXPECT_EQ(alignment.reason(), reason);
  }
}

}  // namespace
}  // namespace firth
