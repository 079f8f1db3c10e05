// The worked examples of Peter Hendrix's lecture on vector semantics (the fruit tables) and of
// Jurafsky and Martin, Speech and Language Processing, chapter 6.

#include "tests/trainer/training.h"

namespace firth {
namespace {

using Table = std::vector<std::vector<double>>;

constexpr const char* kFruitContexts =
    "word,room,breakfast,school,painting,party\n"
    "table,1,1,2,5,4\nhouse,3,0,1,2,2\ncat,1,0,0,0,1\nbanana,0,4,0,2,1\napple,0,3,1,4,0\n";
constexpr const char* kFruitDocuments =
    "word,text1,text2,text3,text4,text5\n"
    "table,0,3,1,3,3\ncat,0,0,7,2,0\napple,4,1,1,4,2\nhouse,0,5,1,4,1\nbanana,5,0,0,1,2\n";
constexpr const char* kCherryContexts =
    "word,computer,data,result,pie,sugar\n"
    "cherry,2,8,9,442,25\nstrawberry,0,0,1,60,19\ndigital,1670,1683,85,5,4\ninformation,3325,3982,"
    "378,5,13\n";

class Textbook : public TrainingTest {
 protected:
  Space Weighted(const std::string& counts, const std::string& weighting) {
    return Ok(TrainOn(
        counts, "model: MODEL_COUNT matrix: MATRIX_KIND_TABLE weighting: WEIGHTING_" + weighting));
  }

  // Compares the leading rows and columns.
  void ExpectTable(const std::string& counts, const std::string& weighting, const Table& expected) {
    const auto rows = AllRows(Weighted(counts, weighting));
    for (size_t i = 0; i < expected.size(); ++i) {
      for (size_t j = 0; j < expected[i].size(); ++j)
        EXPECT_NEAR(rows[i][j], expected[i][j], 6e-5) << weighting << i << j;
    }
  }
};

TEST_F(Textbook, FruitContexts) {
  ExpectTable(kFruitContexts, "PPMI",
              {{0, 0, .5475, .1690, .5475},
               {1.5110, 0, .2479, 0, .2479},
               {1.9260, 0, 0, 0, 1.2479},
               {0, 1.4406, 0, 0, 0},
               {0, .8329, .2479, .5475, 0}});
  ExpectTable(kFruitContexts, "PPMI smoothing: 1",
              {{0, 0, .2224, .2224, .4288},
               {.9549, 0, .1069, 0, .1614},
               {.8480, 0, 0, 0, .4695},
               {0, 1.0138, 0, 0, 0},
               {0, .5764, .1069, .4288, 0}});
  ExpectTable(kFruitContexts, "TSCORE",
              {{-.0881, -.1703, .0876, .0425, .1239},
               {.3079, -.2105, .0279, -.0723, .0395},
               {.2330, -.1053, -.0744, -.1342, .1447},
               {-.1557, .3376, -.1393, -.0414, -.0633},
               {-.1664, .1645, .0279, .1239, -.2105}});
}

TEST_F(Textbook, FruitSingularValues) {
  const Space space = Weighted(kFruitContexts, "PPMI reduction: REDUCTION_SVD dim: 5");
  EXPECT_THAT(space.record.singular_values(),
              testing::Pointwise(testing::DoubleNear(6e-5), {2.7269, 1.6957, .8207, .5794, .3316}));
}

TEST_F(Textbook, FruitCosines) {
  const std::vector<std::pair<std::string, Table>> triangles = {
      {"NONE", {{}, {.7908}, {.5157, .8333}, {.5729, .3086, .1543}, {.7152, .4160, 0, .8559}}},
      {"PPMI smoothing: 1", {{}, {.1794}, {.3906, .9376}, {0, 0, 0}, {.3085, .0162, 0, .7936}}}};
  for (const auto& [weighting, triangle] : triangles) {
    const auto rows = AllRows(Weighted(kFruitContexts, weighting));
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        EXPECT_NEAR(PlainScore(rows[i], rows[j], v1::METRIC_COSINE), triangle[i][j], 6e-5);
    }
  }
}

TEST_F(Textbook, FruitDocuments) {
  ExpectTable(kFruitDocuments, "TFIDF",
              {{0, .6694, .2231, .6694, .6694}, {0, 0, 6.4140, 1.8326, 0}, {0, 0, 0, 0, 0}});
  ExpectTable(kFruitDocuments, "ENTROPY",
              {{0, 1.0552, .5276, 1.0552, 1.0552},
               {0, 0, 3.9257, 2.0740, 0},
               {1.1137, .4796, .4796, 1.1137, .7602}});
  ExpectTable(kFruitDocuments, "LOG_ENTROPY",
              {{0, .2546, .1273, .2546, .2546},
               {0, 0, 1.3950, .7370, 0},
               {.1643, .0707, .0707, .1643, .1121}});
}

TEST_F(Textbook, AWordInOneDocumentHasTheEntropyOfTwo) {
  ExpectTable("word,one,two\nowl,3,0\nfox,3,3\n", "ENTROPY", {{2, 0}, {2, 2}});
}

TEST_F(Textbook, CherryContexts) {
  ExpectTable(kCherryContexts, "PPMI",
              {{0, 0, 0, 4.3793, 3.3045},
               {0, 0, 0, 4.1012, 5.5115},
               {.1839, .0120, 0, 0, 0},
               {.0173, .0944, .2815, 0, 0}});
  ExpectTable(kCherryContexts, "PMI", {{-6.6955}});
}

TEST_F(Textbook, ShakespearesPlays) {
  // Only four of the 37 plays' counts are published. The others matter only for being there or not.
  std::string counts = "word";
  for (int play = 0; play < 37; ++play) counts += fmt::format(",play{}", play);
  for (const auto& [row, other_plays] : {std::pair{"battle,1,0,7,13", 18},
                                         {"good,114,80,62,89", 33},
                                         {"fool,36,58,1,4", 32},
                                         {"wit,20,15,2,3", 30}}) {
    counts += fmt::format("\n{}", row);
    for (int play = 0; play < 33; ++play) counts += play < other_plays ? ",1" : ",0";
  }
  ExpectTable(counts, "LOG_TFIDF",
              {{.0740, 0, .2221, .2819},
               {0, 0, 0, 0},
               {.0187, .0211, .0036, .0083},
               {.0486, .0442, .0175, .0221}});
}

}  // namespace
}  // namespace firth
