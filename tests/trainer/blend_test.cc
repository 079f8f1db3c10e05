#include <Eigen/Dense>

#include "lib/base/random.h"
#include "lib/text/subwords.h"
#include "tests/trainer/training.h"
#include "trainer/blend/join.h"
#include "trainer/blend/spelling.h"
#include "trainer/pipeline/size_rule.h"

namespace firth {
namespace {

using Blend = TrainingTest;

Eigen::MatrixXd InDouble(const Matrix& matrix) {
  return Eigen::MatrixXd::NullaryExpr(matrix.rows(), matrix.columns(), [&](size_t i, size_t j) {
    return static_cast<double>(matrix[i][j]);
  });
}

Matrix RandomRows(size_t rows, size_t dim, uint64_t seed) {
  return std::move(RandomSpace(rows, dim, seed).vectors.mutable_dense());
}

TEST_F(Blend, TheJoinIsAPcaOfTheCentredDirections) {
  constexpr size_t kWords = 60;
  constexpr int kDim = 5;
  std::array<Space, 2> members;
  std::vector<Eigen::MatrixXd> directions;
  for (Space& member : members) {
    member.vectors = RandomRows(kWords, kDim, directions.size());
    member.outputs = RandomRows(kWords, kDim, directions.size() + 1);
    for (const Matrix* matrix : {member.vectors.dense(), &std::as_const(member.outputs)}) {
      const Eigen::MatrixXd unit = InDouble(*matrix).rowwise().normalized();
      directions.emplace_back((unit.rowwise() - unit.colwise().mean()).rowwise().normalized());
    }
  }
  members[1].positions = RandomRows(6, kDim, 9);
  const Eigen::ArrayXd adjacent =
      InDouble(members[1].positions).middleRows(2, 2).colwise().squaredNorm() / 6;
  const Eigen::VectorXd factors =
      (adjacent + 0.05).pow(0.25).matrix().normalized() * std::sqrt(kDim);
  Eigen::MatrixXd joined(kWords, 3 * kDim);
  joined << 0.42 * (directions[0] + directions[1]), 0.65 * directions[2] + 0.85 * directions[3],
      0.58 * (directions[2] - directions[3]) * factors.asDiagonal();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(joined.transpose() * joined);
  const Eigen::MatrixXd expected =
      joined * solver.eigenvectors().rightCols(kDim) *
      solver.eigenvalues().tail(kDim).array().pow(-0.05).matrix().asDiagonal();
  const Eigen::MatrixXd actual = InDouble(Ok(JoinMembers(members[0], members[1], 2)));
  // Dot products do not depend on the axes' order or signs.
  EXPECT_LT((actual * actual.transpose() - expected * expected.transpose()).cwiseAbs().maxCoeff(),
            1e-4);
}

TEST_F(Blend, SpellingIsARidgeRegression) {
  Random random(1);
  Lexicon words;
  words.Add("1000000000000");
  while (words.size() < 40) {
    std::string word(2 + random.Below(6), 0);
    for (char& letter : word) letter = "abcde"[random.Below(5)];
    words.Add(word);
  }
  v1::Subwords subwords;
  subwords.set_min_length(3);
  subwords.set_max_length(4);
  subwords.set_buckets(300);
  Eigen::MatrixXd counts = Eigen::MatrixXd::Zero(words.size(), subwords.buckets());
  for (WordId word = 0; word < words.size(); ++word) {
    for (const uint32_t bucket : SubwordBuckets(words[word], subwords)) counts(word, bucket) += 1;
  }
  const Eigen::MatrixXd means = counts.rowwise().sum().cwiseInverse().asDiagonal() * counts;
  Matrix vectors = RandomRows(words.size(), 3, 1);
  const Eigen::MatrixXd before = InDouble(vectors).eval();
  const Eigen::VectorXd trust = Eigen::VectorXd::LinSpaced(40, 0.3, 3);
  Eigen::MatrixXd normal = counts.transpose() * trust.asDiagonal() * means;
  normal.diagonal().array() += 1;
  const Eigen::MatrixXd expected =
      normal.llt().solve(counts.transpose() * trust.asDiagonal() * before);

  const Spelling spelling(words, subwords);
  const Matrix buckets = spelling.Fit(vectors, std::vector<float>(trust.begin(), trust.end()));
  EXPECT_TRUE(InDouble(buckets).isApprox(expected, 1e-2));
  spelling.Add(buckets, 0.5F, vectors);
  EXPECT_TRUE(InDouble(vectors).isApprox(before + 0.5 * means * expected, 1e-2));
}

TEST_F(Blend, IsTheDefaultAndLearnsTopics) {
  training_.threads = 2;
  for (const char* options : {"", "subwords: false"}) {
    const Space space = Ok(TrainOn(TopicText(1000, 1), options));
    EXPECT_EQ(space.record.options().model(), v1::MODEL_BLEND);
    EXPECT_EQ(space.record.has_subwords(), *options == 0);
    EXPECT_EQ(TopicAccuracy(space), 1);
  }
}

TEST_F(Blend, TheSmallestCorporaGiveUnitVectors) {
  for (const char* text : {"a b a b", "same same other other\nsame\n"}) {
    for (const double length : Ok(TrainOn(text, "")).vectors.Lengths(1))
      EXPECT_NEAR(length, 1, 1e-5);
  }
}

TEST_F(Blend, WordsThatShareOrRepeatTheirNgramsStillLearn) {
  training_.threads = 2;
  Random random(1);
  for (const char* form : {"{}_product_item_{:06} ", "{}{}000000000000000 "}) {
    std::string text;
    for (int i = 0; i < 60'000; ++i) {
      text += fmt::format(fmt::runtime(form), "abcd"[i / 20 % 4], random.Below(100));
      if (i % 20 == 19) text += '\n';
    }
    for (const char* model : {"", "model: MODEL_SKIPGRAM subwords: true"})
      EXPECT_EQ(
          TopicAccuracy(Ok(TrainOn(text, fmt::format("dim: 16 epochs: 8 sample: 0 {}", model)))), 1)
          << form << model;
  }
}

// The rows of the table in docs/models.md.
TEST_F(Blend, SettingsFollowTheCorpusUnlessGiven) {
  const auto settings = [](uint64_t tokens, const std::string& given) {
    v1::TrainingOptions options = Ok(OptionsFrom(given));
    FitBlendToTokens(tokens, options);
    return fmt::format("{} {} {} {} {:.0e}", options.dim(), options.window(), options.epochs(),
                       options.min_count(), options.sample());
  };
  EXPECT_EQ(settings(170'000, ""), "100 16 43 2 1e-03");
  EXPECT_EQ(settings(40'000'000, ""), "300 8 7 5 8e-05");
  EXPECT_EQ(settings(1'700'000'000, ""), "300 8 3 17 1e-05");
  EXPECT_EQ(settings(170'000, "dim: 7 window: 2 epochs: 1 min_count: 0 sample: 0"),
            "7 2 1 0 0e+00");
}

}  // namespace
}  // namespace firth
