#include <Eigen/Eigenvalues>
#include <cmath>
#include <random>

#include "tests/trainer/training.h"

namespace firth {
namespace {

using Dense = Eigen::MatrixXd;

Dense DenseOf(const Space& space) {
  Dense dense(space.vectors.rows(), space.vectors.dimension());
  for (Eigen::Index i = 0; const std::vector<float>& row : AllRows(space)) {
    std::ranges::copy(row, dense.row(i++).begin());
  }
  return dense;
}

class Counting : public TrainingTest {
 protected:
  // Sparse counts that fall off along both sides, as words' do.
  static Dense RandomCounts(int rows, int columns) {
    std::mt19937 random(1);
    Dense counts(rows, columns);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        counts(i, j) =
            std::poisson_distribution((i % 7 == j % 7 ? 900.0 : 90.0) / (i + 2) / (j + 2))(random) +
            (i % columns == j % rows);
      }
    }
    return counts;
  }

  Space FromCounts(const Dense& counts, const std::string& options) {
    std::string table = "word";
    for (int j = 0; j < counts.cols(); ++j) table += fmt::format("\tc{}", j);
    for (int i = 0; i < counts.rows(); ++i)
      table += fmt::format("\nw{}\t{}", i, fmt::join(counts.row(i), "\t"));
    return Ok(TrainOn(table, "model: MODEL_COUNT matrix: MATRIX_KIND_TABLE " + options));
  }
};

Dense PlainWindowCounts(const std::string& text, const Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  const bool separate = options.sides() == v1::SIDES_SEPARATE;
  Dense counts = Dense::Zero(space.vocabulary.size(), space.contexts.size());
  for (const std::string& line : Split(text, '\n')) {
    const std::vector<std::string> words = Split(line, ' ');
    for (int i = 0; i < std::ssize(words); ++i) {
      for (int j = 0; j < std::ssize(words); ++j) {
        const double distance = std::abs(i - j);
        const auto column = space.contexts.Find((!separate ? ""
                                                 : j < i   ? "left:"
                                                           : "right:") +
                                                words[j]);
        if (i == j || distance > options.window() || !column) continue;
        counts(space.vocabulary.words.Find(words[i]).value_or(-1), *column) += std::array{
            0.0, 1.0, 1 / distance, options.window() - distance + 1}[options.window_shape()];
      }
    }
  }
  return counts;
}

TEST_F(Counting, WindowsMatchAPlainCountWithAndWithoutSpills) {
  const std::string text = TopicText(300, 1);
  for (const std::string options :
       {"window: 1", "window: 4 window_shape: WINDOW_SHAPE_HARMONIC max_contexts: 7",
        "window: 30 window_shape: WINDOW_SHAPE_RAMP sides: SIDES_SEPARATE"}) {
    for (const size_t budget : {1 << 30, 3000}) {
      training_.memory_bytes = budget;
      training_.threads = budget == 3000 ? 3 : 2;
      const Space space = Ok(TrainOn(text, "model: MODEL_COUNT " + options));
      EXPECT_TRUE(DenseOf(space).isApprox(PlainWindowCounts(text, space), 1e-6))
          << options << budget;
    }
  }
}

TEST_F(Counting, DocumentsMatchAPlainCount) {
  const std::string text = TopicText(200, 2);
  training_.threads = 3;
  for (const size_t budget : {1 << 30, 3000}) {
    training_.memory_bytes = budget;
    const Space space = Ok(TrainOn(text, "model: MODEL_COUNT matrix: MATRIX_KIND_TERM_DOCUMENT"));
    Dense expected = Dense::Zero(space.vocabulary.size(), 200);
    for (int document = 0; const std::string& line : Split(text, '\n')) {
      for (const std::string& word : Split(line, ' '))
        ++expected(space.vocabulary.words.Find(word).value_or(-1), document);
      ++document;
    }
    EXPECT_EQ(DenseOf(space), expected);
    EXPECT_THAT(space.contexts[199], testing::EndsWith("input:200"));
  }
}

TEST_F(Counting, SmoothedPmiMatchesTheDenseFormulaAndStaysSparse) {
  const Dense counts = RandomCounts(60, 45);
  const Eigen::ArrayXXd smoothed = counts.array() + 0.5;
  const Eigen::ArrayXd contexts = smoothed.colwise().sum().pow(0.75);
  const Dense pmi = ((smoothed.colwise() / smoothed.rowwise().sum()).rowwise() /
                     (contexts / contexts.sum()).transpose() / 1.1)
                        .log() /
                    std::log(2);
  for (const bool positive : {false, true}) {
    const Space space = FromCounts(
        counts,
        fmt::format("weighting: WEIGHTING_{}PMI smoothing: 0.5 context_smoothing: 0.75 shift: 1.1",
                    positive ? "P" : ""));
    EXPECT_TRUE(DenseOf(space).isApprox(positive ? Dense(pmi.cwiseMax(0)) : pmi, 1e-5));
    EXPECT_LE(space.vectors.sparse()->cells.size(), (counts.array() > 0).count());
  }
}

constexpr std::array kWeightings = {
    "weighting: WEIGHTING_NONE", "weighting: WEIGHTING_PPMI", "weighting: WEIGHTING_TSCORE",
    "weighting: WEIGHTING_PMI smoothing: 1", "weighting: WEIGHTING_PPMI smoothing: 0.1"};

TEST_F(Counting, TheTruncatedSvdMatchesADenseOne) {
  constexpr int kRank = 6;
  for (const auto& [rows, columns] : {std::pair{150, 90}, {12, 130}, {70, 9}}) {
    const Dense counts = RandomCounts(rows, columns);
    for (const std::string weighting : kWeightings) {
      const Dense matrix = DenseOf(FromCounts(counts, weighting));
      const Eigen::SelfAdjointEigenSolver<Dense> solver(matrix * matrix.transpose());
      const Dense left = solver.eigenvectors().rightCols(kRank);
      const Eigen::VectorXd values = solver.eigenvalues().tail(kRank).cwiseSqrt();
      const Space space =
          FromCounts(counts, weighting + " reduction: REDUCTION_SVD dim: 6 singular_exponent: 0.5");
      for (int i = 0; i < kRank; ++i)
        EXPECT_NEAR(space.record.singular_values(i) / values(kRank - 1 - i), 1, 1e-4) << weighting;
      // Singular vectors have no fixed sign, but the products between the words' vectors do.
      const Dense vectors = DenseOf(space);
      EXPECT_TRUE((vectors * vectors.transpose())
                      .isApprox(left * values.asDiagonal() * left.transpose(), 2e-3))
          << weighting << rows;
    }
  }
}

TEST_F(Counting, BeyondItsRankAnSvdIsZero) {
  const Dense counts =
      Eigen::VectorXd::LinSpaced(40, 1, 40) * Eigen::RowVectorXd::LinSpaced(50, 1, 50);
  const Space space = FromCounts(counts, "reduction: REDUCTION_SVD dim: 3 singular_exponent: 0");
  EXPECT_THAT(space.record.singular_values(),
              ElementsAre(testing::DoubleNear(counts.norm(), 0.1), 0, 0));
  EXPECT_EQ(DenseOf(space).rightCols(2).norm(), 0);
}

TEST_F(Counting, TheColumnsWithTheMostMeritStay) {
  const Dense counts = RandomCounts(80, 30);
  const Eigen::ArrayXXd shares = counts.array().rowwise() / counts.array().colwise().sum();
  for (const std::string weighting : kWeightings) {
    const Dense matrix = DenseOf(FromCounts(counts, weighting));
    const std::map<std::string, Eigen::VectorXd> merits = {
        {"FREQUENCY", counts.colwise().sum()},
        {"ENTROPY", -(shares * (shares + 1e-300).log()).colwise().sum()},
        {"VARIANCE", (matrix.rowwise() - matrix.colwise().mean()).colwise().squaredNorm()}};
    for (const auto& [rule, merit] : merits) {
      const Space space =
          FromCounts(counts, fmt::format("{} dim: 8 reduction: REDUCTION_{}", weighting, rule));
      for (int j = 0; j < 8; ++j) {
        const int column = std::stoi(std::string(space.contexts[j].substr(1)));
        EXPECT_LT((merit.array() > merit(column)).count(), 8) << rule << weighting;
        EXPECT_TRUE(DenseOf(space).col(j).isApprox(matrix.col(column), 1e-6));
      }
    }
  }
}

TEST_F(Counting, UnitRowsScaleTheBackgroundToo) {
  for (const std::string weighting : kWeightings) {
    const Dense counts = RandomCounts(30, 20);
    EXPECT_TRUE(DenseOf(FromCounts(counts, weighting + " unit_rows: true"))
                    .isApprox(DenseOf(FromCounts(counts, weighting)).rowwise().normalized(), 1e-5));
  }
}

TEST_F(Counting, EachNamedModelLearnsTopics) {
  for (const std::string model :
       {"PPMI", "SVD dim: 4", "LSA dim: 4", "HAL", "HAL dim: 60", "COUNT"}) {
    EXPECT_EQ(TopicAccuracy(Ok(TrainOn(TopicText(1000, 1), "model: MODEL_" + model))), 1) << model;
  }
}

// GloVe ignores pairs that never occur, so the topics must sometimes meet.
TEST_F(Counting, GloveLearnsTopics) {
  std::string text = TopicText(3000, 1);
  std::ranges::replace(text, '\n', ' ');
  EXPECT_EQ(TopicAccuracy(Ok(TrainOn(text, "model: MODEL_GLOVE dim: 10 epochs: 100"))), 1);
}

// Another seed takes another path to the same subspace, as other BLAS kernels do.
TEST_F(Counting, TheSignsOfAnSvdDoNotDependOnHowItWasFound) {
  const Dense counts = RandomCounts(90, 70);
  const auto vectors = [&](int seed) {
    return DenseOf(
        FromCounts(counts, fmt::format("reduction: REDUCTION_SVD dim: 10 seed: {}", seed)));
  };
  const Dense first = vectors(1);
  for (int seed = 2; seed < 6; ++seed) EXPECT_TRUE(vectors(seed).isApprox(first, 1e-3)) << seed;
}

constexpr const char* kTableOptions = "model: MODEL_COUNT matrix: MATRIX_KIND_TABLE";

TEST_F(Counting, TablesReadTheSameInEachLayout) {
  for (const char* table :
       {"word\tx\ty\nowl\t1\t2\nfox\t0\t3\n", "Counts,,\r\n,x,y\r\nowl,1,2\r\nfox,,3\r\n",
        "\"x\" \"y\"\n\"owl\" 1 2\n\"fox\" 0 3\n", "owl;x;1\nowl;y;0,5\nfox;y;3\nowl;y;1.5\n",
        "Word,Context,Count\nowl,x,1\nowl,y,2\nfox,y,3"}) {
    const Space space = Ok(TrainOn(table, kTableOptions));
    EXPECT_THAT(WordsOf(space.contexts), ElementsAre("x", "y")) << table;
    EXPECT_THAT(WordsOf(space.vocabulary.words), ElementsAre("owl", "fox"));
    EXPECT_THAT(AllRows(space), ElementsAre(ElementsAre(1, 2), ElementsAre(0, 3)));
  }
}

TEST_F(Counting, TotalsHave64Bits) {
  const Space space = Ok(TrainOn("word,x,y\nowl,3000000000,2000000001\nfox,0,1\n", kTableOptions));
  EXPECT_THAT(space.vocabulary.counts, ElementsAre(5'000'000'001, 1));
}

TEST_F(Counting, BadTablesNameTheLine) {
  for (const auto& [table, error] :
       {std::pair{"w,x,y,z\na,1,2,3\nb,1,2\n", "input:3: expected 3 counts"},
        {"w,x,y\na,1,-2\n", "input:2: a count is from 0"},
        {"w,x,y\na,1,2\nb,1,many\n", "input:3: expected a number in column 3"},
        {"w,x,x\na,1,2\n", "names 'x' twice"},
        {"w,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "'Total' is the sum"},
        {"w;x;y\na;1.670;2\n", "input:2: '1.670' is ambiguous"},
        {"w,x,y\n", "holds no counts"}}) {
    EXPECT_THAT(ErrorOf(TrainOn(table, kTableOptions)), HasSubstr(error));
  }
}

}  // namespace
}  // namespace firth
