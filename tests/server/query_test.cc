#include <cmath>
#include <numbers>

#include "tests/server/serving.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/train.h"

namespace firth {
namespace {

using Queries = ServingTest;

TEST_F(Queries, AnAnalogyLeavesOutItsInputs) {
  Serve(SpaceOf({{"a", {1, 0, 0}},
                 {"b", {0, 1, 0}},
                 {"c", {0, 0, 1}},
                 {"good", {-1, 1, 1}},
                 {"flip", {1, -1, 1}}}));
  const auto added = Ok(client_->Analogy("s", "a", "b", "c"));
  EXPECT_THAT(WordsOf(added.neighbors()), ElementsAre("good", "flip"));
  EXPECT_NEAR(added.neighbors(0).score(), 1, 1e-9);
  EXPECT_EQ(Pinned(added.space()), "s@1");
  EXPECT_NEAR(
      Ok(Ask(&Stub::Analogy, "a: 'a' b: 'b' c: 'c' method: METHOD_MULTIPLY")).neighbors(0).score(),
      2.943, 1e-3);
  EXPECT_EQ(
      Ok(Ask(&Stub::Analogy, "a: 'a' b: 'b' c: 'c' filter { most_frequent: 4 }")).neighbors_size(),
      1);
}

TEST_F(Queries, AZeroVectorIsNeverANeighbourUnderCosine) {
  Serve(SpaceOf({{"pad", {0, 0}}, {"owl", {1, 0}}, {"fox", {1, 1}}}));
  const auto nearest = Ok(client_->Neighbors("s", "owl", 1'000'000));
  EXPECT_THAT(WordsOf(nearest.neighbors()), ElementsAre("fox"));
  EXPECT_NEAR(nearest.neighbors(0).score(), 0.7071, 1e-4);
  EXPECT_THAT(ErrorOf(client_->Neighbors("s", "pad")),
              HasSubstr("INVALID_ARGUMENT: 'pad' has a zero vector"));
  EXPECT_THAT(ErrorOf(client_->Similarity("s", "owl", "pad")), HasSubstr("zero vector"));
  EXPECT_THAT(Ok(client_->Vector("s", "pad")), ElementsAre(0, 0));
  EXPECT_EQ(Ok(Ask(&Stub::Similarity, "a: 'owl' b: 'pad' metric: METRIC_EUCLIDEAN")).score(), 1);
}

// The lecture's table of distances and angles, on the columns breakfast and painting.
TEST_F(Queries, MetricsMatchTheTextbook) {
  Serve(SpaceOf({{"banana", {4, 2}}, {"apple", {3, 4}}, {"house", {0, 2}}}));
  for (const auto& [pair, distance, degrees, dot] :
       {std::tuple{"a: 'banana' b: 'apple'", 2.236, 26.57, 20},
        {"a: 'apple' b: 'house'", 3.606, 36.87, 8},
        {"a: 'banana' b: 'house'", 4.0, 63.43, 4}}) {
    const auto score = [&, words = std::string(pair)](const char* metric) {
      return Ok(Ask(&Stub::Similarity, words + metric)).score();
    };
    EXPECT_NEAR(score(" metric: METRIC_EUCLIDEAN"), distance, 1e-3);
    EXPECT_NEAR(std::acos(score("")) * 180 / std::numbers::pi, degrees, 1e-2);
    EXPECT_EQ(score(" metric: METRIC_DOT"), dot);
  }
}

TEST_F(Queries, AnExactMatchWinsAndAFoldedOneIsReported) {
  Serve(SpaceOf({{"Jay", {1, 0}}, {"jay", {0, 1}}, {"sparrow", {1, 1}}, {"sorrow", {1, 2}}}));
  const auto reply = Ok(client_->Similarity("s", "Jay", "JAY"));
  EXPECT_EQ(reply.score(), 0);
  EXPECT_EQ(reply.matches(0).kind(), v1::MATCH_KIND_EXACT);
  EXPECT_EQ(reply.matches(1).kind(), v1::MATCH_KIND_NORMALIZED);
  EXPECT_EQ(reply.matches(1).word(), "jay");
  EXPECT_EQ(ErrorOf(client_->Neighbors("s", "Saprrow")),
            "NOT_FOUND: 'Saprrow' is not in s@1; close spellings: sparrow, sorrow");
  EXPECT_THAT(ErrorOf(client_->Neighbors("t", "jay")), HasSubstr("NOT_FOUND: no space 't'"));
}

TEST_F(Queries, AnUnknownWordIsComposedAsTheCorpusWouldHaveSpeltIt) {
  v1::TrainingOptions options;
  options.set_min_count(1);
  const fs::path text = Write("text", TopicText(50, 1) + "an apple and ice with cream, a scream\n");
  Serve(Ok(Train({.paths = {text}}, Ok(CompleteOptions(options)), {reporter_, folder_})));
  for (const char* typed : {"applle1!", " Applle1", "(APPLLE1)"})
    EXPECT_EQ(Ok(client_->Vector("s", typed)), Ok(client_->Vector("s", "applle1"))) << typed;
  // Several words are a text, and not a run of letters.
  const auto embedded = Ok(Ask(&Stub::Embed, "texts: 'ice cream'"));
  EXPECT_THAT(Ok(client_->Vector("s", "ice cream")),
              testing::ElementsAreArray(embedded.results(0).vector().values()));
}

TEST_F(Queries, ATextFindsItsWordsAsSingleWordsAreFound) {
  Serve(SpaceOf({{"apple", {1, 0}},
                 {"Apple", {0, 1}},
                 {"Paris", {1, 1}},
                 {"U.S.", {1, 2}},
                 {"New_York", {3, 1}}}));
  for (const auto& [text, word] : {std::pair{"Apple", "Apple"},
                                   {"APPLE", "apple"},
                                   {"Paris", "Paris"},
                                   {"“Paris,” emu", "Paris"},
                                   {"emu/Apple", "Apple"},
                                   {"U.S.", "U.S."},
                                   {"(New_York)", "New_York"}}) {
    const auto reply = Ok(Ask(&Stub::Embed, fmt::format("texts: '{}'", text)));
    const auto& values = reply.results(0).vector().values();
    ASSERT_EQ(values.size(), 2) << text;
    EXPECT_NEAR(
        PlainScore({values[0], values[1]}, Ok(client_->Vector("s", word)), v1::METRIC_COSINE), 1,
        1e-6)
        << text;
  }
}

TEST_F(Queries, AQueryIsSplitByItsSpacesVersionOfTheTokenizer) {
  Space space = SpaceOf({{"wi", {1, 0}}, {"fi", {1, 0}}, {"wifi", {0, 1}}});
  space.record.mutable_options()->set_tokenizer(v1::TOKENIZER_UNICODE);
  Publish(space, "old");
  space.record.set_tokenizer_version(1);
  Serve(space);
  EXPECT_EQ(Ok(Ask(&Stub::TextSimilarity, "space: 'old' a: 'Wi-Fi' b: 'wifi'")).score(), 0);
  EXPECT_EQ(Ok(Ask(&Stub::TextSimilarity, "a: 'Wi-Fi' b: 'wifi'")).score(), 1);
}

TEST_F(Queries, ANeighboursScoreIsItsSimilarityOnEveryPath) {
  Serve(RandomSpace(500, 37, 1));
  for (const char* request :
       {"k: 5", "k: 5", "k: 60", "farthest: true", "filter { among { words: ['w9', 'w8'] } }"}) {
    const auto reply = Ok(Ask(&Stub::Neighbors, std::string("word: 'w3' ") + request));
    for (const auto& neighbor : reply.neighbors())
      ASSERT_EQ(neighbor.score(), Ok(client_->Similarity("s", "w3", neighbor.word())).score());
  }
  const auto reply = Ok(client_->Neighbors("s", "w3", 30));
  EXPECT_EQ(Ok(Ask(&Stub::Rank, fmt::format("a: 'w3' b: '{}'", reply.neighbors(29).word()))).rank(),
            30);
}

TEST_F(Queries, FiltersStillGiveKResults) {
  Serve(RandomSpace(500, 8, 1));
  const std::vector<std::string> all = WordsOf(Ok(client_->Neighbors("s", "w0", 40)).neighbors());
  const auto rest =
      Ok(Ask(&Stub::Neighbors, fmt::format("word: 'w0' filter {{ exclude: ['nothing', '{}'] }}",
                                           fmt::join(std::span(all).first(30), "', '"))));
  EXPECT_THAT(WordsOf(rest.neighbors()), testing::ElementsAreArray(&all[30], 10));
  const auto among = Ok(Ask(
      &Stub::Neighbors, "word: 'w0' filter { among { words: ['w7', 'W7', 'w0', 'nothing'] } }"));
  EXPECT_THAT(WordsOf(among.neighbors()), ElementsAre("w7"));
  EXPECT_THAT(among.unknown_words(), ElementsAre("nothing"));
  EXPECT_EQ(Ok(Ask(&Stub::Neighbors, "word: 'w0' filter { among {} }")).neighbors_size(), 0);
}

TEST_F(Queries, SetsAreAveragedAsGensimDoes) {
  Serve(SpaceOf({{"owl", {1, 0}}, {"fox", {1, 0.1F}}, {"car", {0, 50}}}));
  EXPECT_EQ(Ok(Ask(&Stub::OddOneOut, "words: ['owl', 'fox', 'car']")).word(), "car");
  EXPECT_NEAR(Ok(Ask(&Stub::SetSimilarity, "a: ['owl', 'car'] b: 'fox'")).score(),
              PlainScore({1, 50}, {1, 0.1F}, v1::METRIC_COSINE), 1e-7);
  EXPECT_THAT(Ok(Ask(&Stub::SimilarityMatrix, "rows: ['owl', 'car'] metric: METRIC_DOT")).scores(),
              ElementsAre(1, 0, 0, 2500));
  const auto weighted = Ok(Ask(
      &Stub::Neighbors,
      "combination { positive { word: 'car' weight: 3 } negative { vector { values: [1, 0] } } }"));
  EXPECT_NEAR(weighted.neighbors(0).score(), PlainScore({-1, 3}, {1, 0.1F}, v1::METRIC_COSINE),
              1e-7);
  EXPECT_THAT(ErrorOf(Ask(&Stub::OddOneOut, "")),
              HasSubstr("INVALID_ARGUMENT: a set has no words"));
  EXPECT_THAT(ErrorOf(Ask(&Stub::SetSimilarity, "a: 'owl' b: ['fox', 'elk']")),
              HasSubstr("INVALID_ARGUMENT: 'elk' is not in"));
}

TEST_F(Queries, OneBadItemDoesNotFailABatch) {
  Serve(RandomSpace(100, 4, 1));
  const auto batch = Ok(Ask(&Stub::BatchNeighbors,
                            "requests { word: 'w1' } requests { word: 'nothing' } requests { "
                            "space: 't' word: 'w1' } requests { word: 'w2' k: 3 }"));
  EXPECT_EQ(WordsOf(batch.results(0).response().neighbors()),
            WordsOf(Ok(client_->Neighbors("s", "w1")).neighbors()));
  EXPECT_TRUE(absl::IsNotFound(StatusOf(batch.results(1).error())));
  EXPECT_TRUE(absl::IsInvalidArgument(StatusOf(batch.results(2).error())));
  EXPECT_EQ(batch.results(3).response().neighbors_size(), 3);
  const auto vectors = Ok(Ask(&Stub::GetVectors, "words: ['nothing', 'w1']"));
  EXPECT_TRUE(vectors.results(0).has_error());
  EXPECT_EQ(vectors.results(1).count(), 99);
}

TEST_F(Queries, BadRequestsAreRefusedClearly) {
  Serve(RandomSpace(12'000, 2, 1));
  for (const auto& [request, error] :
       {std::pair{"word: 'w1' k: 10001", "k: 10001 is over the limit of 10000"},
        {"", "no word, vector or term"},
        {"word: ''", "a word is empty"},
        {"vector { values: 1 }", "has 1 values, and the space has 2"},
        {"vector { values: [nan, 1] }", "not finite"},
        {"vector { values: [0, 0] }", "zero vector"},
        {"word: 'w1' recall: 2", "recall must be"},
        {"word: 'w1' metric: 9", "no metric 9"},
        {"word: 'w1' filter { min_score: nan }", "min_score"},
        {"space: '../s' word: 'w1'", "not a space name"},
        {"combination { positive { word: 'w1' weight: inf } positive { word: 'w2' } }",
         "not finite"},
        {"combination { positive { word: 'w1' weight: 2 } method: METHOD_MULTIPLY }",
         "takes no weights"}}) {
    EXPECT_THAT(ErrorOf(Ask(&Stub::Neighbors, request)),
                AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr(error)));
  }
  EXPECT_THAT(ErrorOf(client_->Neighbors("s", std::string(5000, 'x'))),
              HasSubstr("over the limit of 4000"));
  EXPECT_THAT(ErrorOf(client_->Neighbors("s", std::string(33 << 20, 'x'))),
              HasSubstr("RESOURCE_EXHAUSTED"));
}

TEST_F(Queries, PagesStayOnOneVersion) {
  Serve(RandomSpace(125, 2, 1));
  std::vector<std::string> words;
  std::string token;
  do {
    const auto page = Ok(
        Ask(&Stub::ListWords, fmt::format("prefix: 'W12' page_size: 2 page_token: '{}'", token)));
    for (const auto& entry : page.words()) words.push_back(entry.word());
    token = page.next_page_token();
    Publish(RandomSpace(5, 2, 1));
    ASSERT_TRUE(
        Eventually([&] { return Ok(Ask(&Stub::DescribeSpace, "")).record().words() == 5; }));
  } while (!token.empty());
  EXPECT_THAT(words, ElementsAre("w12", "w120", "w121", "w122", "w123", "w124"));
}

// Word i lies near axis i % 3.
Space ThreeGroups() {
  Space space = RandomSpace(60, 10, 1);
  for (size_t row = 0; row < 60; ++row) space.vectors.mutable_dense()[row][row % 3] += 60;
  return space;
}

TEST_F(Queries, ClustersAndMapsKeepGroupsTogether) {
  Serve(ThreeGroups());
  const auto groups = Ok(Ask(&Stub::Cluster, "clusters: 3"));
  for (int i = 0; i < 60; ++i) EXPECT_EQ(groups.clusters(i), i % 3);
  for (const char* projection : {"projection: PROJECTION_MDS", "projection: PROJECTION_TSNE"}) {
    const auto points = Ok(Ask(&Stub::Project, projection)).points();
    std::array<double, 2> extremes = {HUGE_VAL, 0};  // The nearest strangers and the farthest kin.
    for (int pair = 0; pair < 60 * 60; ++pair) {
      const double distance = std::hypot(points[pair / 60].x() - points[pair % 60].x(),
                                         points[pair / 60].y() - points[pair % 60].y());
      const bool kin = pair / 60 % 3 == pair % 3;
      extremes[kin] = kin ? std::max(extremes[1], distance) : std::min(extremes[0], distance);
    }
    EXPECT_GT(extremes[0], extremes[1]) << projection;
  }
  EXPECT_THAT(ErrorOf(Ask(&Stub::Cluster, "words { words: 'w1' } clusters: 2")),
              HasSubstr("clusters must be from 1 to"));
}

TEST_F(Queries, TsneSpreadsWordsThatHaveNoGroups) {
  Serve(RandomSpace(45, 100, 1));
  const auto points = Ok(Ask(&Stub::Project, "projection: PROJECTION_TSNE")).points();
  for (const auto axis : {&v1::Point::x, &v1::Point::y}) {
    const auto [low, high] = std::ranges::minmax(points, {}, axis);
    EXPECT_GT((high.*axis)() - (low.*axis)(), 2);
  }
}

TEST_F(Queries, MdsKeepsTheDistancesOfPointsInAPlane) {
  Serve(SpaceOf({{"a", {0, 0, 7}}, {"b", {3, 0, 7}}, {"c", {0, 4, 7}}, {"d", {9, 9, 7}}}));
  for (const std::string words : {"", " words { words: ['a', 'b', 'c'] }"}) {
    const auto points = Ok(Ask(&Stub::Project, "metric: METRIC_EUCLIDEAN" + words)).points();
    EXPECT_NEAR(std::hypot(points[1].x() - points[2].x(), points[1].y() - points[2].y()), 5, 1e-5);
    EXPECT_NEAR(std::hypot(points[0].x() - points[2].x(), points[0].y() - points[2].y()), 4, 1e-5);
  }
}

}  // namespace
}  // namespace firth
