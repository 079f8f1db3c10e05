#include "cli/eval/statistics.h"
#include "cli/eval/test_set.h"
#include "tests/support/support.h"

namespace firth {
namespace {

using Kind = TestSet::Kind;
using TestSets = FolderTest;

// The expected values are scipy.stats.spearmanr's.
TEST(Statistics, SpearmanSharesRanksBetweenTies) {
  EXPECT_NEAR(Spearman(std::array{1.0, 2.0, 3.0, 4.0, 5.0}, std::array{5.0, 6.0, 7.0, 8.0, 7.0})
                  .value_or(0),
              0.8207826816681233, 1e-12);
  EXPECT_EQ(Spearman(std::array{1.0, 2.0}, std::array{3.0, 3.0}), std::nullopt);
}

// Figure 16.4 of Manning, Raghavan and Schütze, Introduction to Information Retrieval.
TEST(Statistics, Purity) {
  const std::vector<uint32_t> clusters = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2};
  EXPECT_NEAR(Purity(clusters, Split("x x x x x o x o o o o d x x d d d", ' ')), 12.0 / 17, 1e-12);
}

TEST_F(TestSets, RatingsReadTheSameInEachLayout) {
  for (const char* text :
       {"owl fox 1.5\nelk cow 2\nant bee 3\n",
        "My ratings\r\nWord 1;Word 2;Human (mean)\r\nowl;fox;1,5\r\nelk;cow;2\r\nant;bee;3\r\n",
        "score,w1,w2\n1.5,owl,fox\n2.5,elk,cow\n3.5,ant,bee\n",
        ",word1,word2,similarity\n0,owl,fox,1.5\n1,elk,cow,2\n2,ant,bee,3\n",
        "w1\tw2\tPOS\tscore\tsd\nowl\tfox\tN\t1.5\t9\nelk\tcow\tN\t2\t9\nant\tbee\tN\t3\t9\n"}) {
    const TestSet set = Ok(ReadTestSet(Write("set", text)));
    ASSERT_EQ(set.questions.size(), 3) << text;
    EXPECT_EQ(set.kind, Kind::kRatings);
    EXPECT_THAT(set.questions[0].words, ElementsAre("owl", "fox"));
    EXPECT_EQ(set.questions[0].rating, 1.5);
  }
}

TEST_F(TestSets, AFaultyFirstRowIsNoHeader) {
  for (const char* rating : {"n/a", "high", "?", "NaN"}) {
    EXPECT_THAT(
        ErrorOf(ReadTestSet(Write("set", fmt::format("owl\tfox\t{}\nelk\tyak\t8\n", rating)))),
        HasSubstr("set:1: expected a number in column 3"));
  }
  EXPECT_THAT(ErrorOf(ReadTestSet(Write("set", "a,b,\nelk,yak,8\nowl,fox,2\n"))),
              HasSubstr("set:1: "));
  EXPECT_EQ(Ok(ReadTestSet(Write("set", "Wort 1;Wort 2;Note\nelk;yak;8\n"))).questions.size(), 1);
}

TEST_F(TestSets, AColumnMayHoldAnAnalogysSection) {
  for (const char* text :
       {",type,word1,word2,word3,target\n0,family,he,she,king,queen\n1,size,a,b,c,d\n",
        "target,word3,word2,word1,type,note,\nqueen,king,she,he,family,checked,0\n",
        R"([{"a":"he","b":"she","c":"king","d":"queen","section":"family"}])"}) {
    const TestSet set = Ok(ReadTestSet(Write("set", text)));
    EXPECT_EQ(set.kind, Kind::kAnalogies);
    EXPECT_THAT(set.questions.at(0).words, ElementsAre("he", "she", "king", "queen"));
    EXPECT_EQ(set.questions.at(0).group, "family");
  }
}

TEST_F(TestSets, ACategoryWithNoWordIsNoQuestion) {
  const char* text = ",category,word\n0,bird,owl\n1,bird,\n2,beast,fox\n3,beast,elk\n";
  EXPECT_EQ(Ok(ReadTestSet(Write("set", text))).questions.size(), 3);
}

TEST_F(TestSets, ABadRowNamesItsLine) {
  EXPECT_THAT(ErrorOf(ReadTestSet(Write("set", ": one\na b c d\na b c\nw x y z\n"))),
              HasSubstr("set:3: expected 4 cells"));
  EXPECT_THAT(ErrorOf(ReadTestSet(Write("set", "a b 1\nc d high\ne f 2\ng h 2\n"))),
              HasSubstr("set:2: expected a number"));
  EXPECT_THAT(ErrorOf(ReadTestSet(Write("set", "a b 1.5x\nc d 3\ne f 2\ng h 2\n"))),
              HasSubstr("set:1: expected a number"));
  EXPECT_THAT(ErrorOf(ReadTestSet(Write("set", "owl\nfox\n"))), HasSubstr("expected analogies"));
}

TEST_F(TestSets, PublishedSetsAreRecognised) {
  REQUIRE_TEST_DATA();
  const std::vector<std::tuple<std::string, Kind, size_t>> sets = {
      {"analogy/google-words.txt", Kind::kAnalogies, 19'544},
      {"analogy/google-phrases.txt", Kind::kAnalogies, 3218},
      {"similarity/ws353.tsv", Kind::kRatings, 353},
      {"similarity/simlex999.txt", Kind::kRatings, 999},
      {"similarity/men.txt", Kind::kRatings, 3000},
      {"similarity/rw.txt", Kind::kRatings, 2034},
      {"similarity/rg65.txt", Kind::kRatings, 65},
      {"layouts/simlex999-authors.txt", Kind::kRatings, 999},
      {"layouts/ws353-authors.csv", Kind::kRatings, 353},
      {"layouts/rg65-indexed.csv", Kind::kRatings, 65},
      {"categories/ap.csv", Kind::kCategories, 402},
      {"categories/battig.csv", Kind::kCategories, 5231},
      {"synonyms/wordnet-choice.tsv", Kind::kChoices, 1000},
      {"alignment/en-it.txt", Kind::kPairs, 20}};
  for (const auto& [file, kind, size] : sets) {
    const TestSet set = Ok(ReadTestSet(TestData() / "eval" / file));
    EXPECT_EQ(set.kind, kind) << file;
    EXPECT_EQ(set.questions.size(), size) << file;
  }
}

}  // namespace
}  // namespace firth
