#include "lib/text/subwords.h"
#include "tests/server/serving.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/train.h"

namespace firth {
namespace {

class SearchFeatures : public ServingTest {
 protected:
  void ServeTrained(const std::string& text, const std::string& options) {
    v1::TrainingOptions given;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(options + " min_count: 1", &given));
    Serve(Ok(
        Train({.paths = {Write("text", text)}}, Ok(CompleteOptions(given)), {reporter_, folder_})));
  }

  std::vector<std::string> NearTerms(const std::string& request) const {
    std::vector<std::string> terms;
    const auto reply = Ok(Ask(&Stub::ExpandQuery, request + " unfiltered: true"));
    for (const auto& term : reply.terms()) terms.push_back(term.term());
    return terms;
  }
};

TEST_F(SearchFeatures, ATextIsItsWordsWeightedByRarity) {
  Space space = SpaceOf({{"the", {5, 0}}, {"owl", {0, 2}}});
  space.vocabulary.counts = {999, 1};
  Serve(space);
  const auto reply = Ok(Ask(&Stub::Embed, "texts: ['The owl, THE emu', 'emu']"));
  const double the = 2 * 0.001 / (0.001 + 0.999);
  const double length = std::hypot(the, 0.5);
  EXPECT_THAT(reply.results(0).vector().values(),
              testing::Pointwise(testing::FloatNear(1e-6), {the / length, 0.5 / length}));
  EXPECT_THAT(reply.results(0).coverage().unknown_words(), ElementsAre("emu"));
  EXPECT_THAT(reply.results(1).error().message(), HasSubstr("no word of 'emu'"));
  EXPECT_NEAR(Ok(Ask(&Stub::TextSimilarity, "a: 'the the owl' b: 'owl'")).score(), 0.5 / length,
              1e-6);
  EXPECT_THAT(ErrorOf(Ask(&Stub::TextSimilarity, fmt::format("a: 'owl' b: '{:x<1000001}'", ""))),
              HasSubstr("over the limit"));
}

TEST_F(SearchFeatures, ExpansionSuitsTheWholeQuery) {
  Serve(SpaceOf({{"apple", {1, 1}},
                 {"pie", {1, 0}},
                 {"tart", {1, 0.3F}},
                 {"laptop", {0, 1}},
                 {"mac", {0.3F, 1}},
                 {"void", {-1, -1}}}));
  EXPECT_THAT(NearTerms("query: 'apple pie' k: 1"), ElementsAre("tart"));
  EXPECT_THAT(NearTerms("query: 'Apple laptop' k: 1"), ElementsAre("mac"));
  EXPECT_THAT(NearTerms("query: 'apple pie' filter { exclude: 'tart' }"),
              ElementsAre("mac", "laptop"));
  EXPECT_THAT(NearTerms("query: 'apple pie' filter { min_score: 0.9 }"), ElementsAre("tart"));
  EXPECT_THAT(NearTerms("query: 'emu'"), ElementsAre());
}

TEST_F(SearchFeatures, SynonymsAreEscaped) {
  Serve(SpaceOf({{"#tag", {1, 0}},
                 {"1,000", {1, 0.1F}},
                 {"a=>b\\", {1, 0.2F}},
                 {"...", {1, 0}},
                 {"far", {0, 1}}}));
  EXPECT_THAT(Ok(Ask(&Stub::Synonyms, "words: ['#tag', '...', 'far'] unfiltered: true")).rules(),
              ElementsAre(R"(\#tag => \#tag, 1\,000, a\=>b\\)"));
}

TEST_F(SearchFeatures, ADocumentsOwnTextFoldsInOntoIt) {
  const std::string text = TopicText(80, 1);
  const std::vector<std::string> lines = Split(text, '\n');
  for (const char* model :
       {"model: MODEL_LSA dim: 20", "model: MODEL_LSA dim: 20 singular_exponent: 0.5",
        "model: MODEL_COUNT matrix: MATRIX_KIND_TERM_DOCUMENT weighting: WEIGHTING_TFIDF"}) {
    ServeTrained(text, model);
    const auto found = Ok(Ask(&Stub::SearchDocuments, fmt::format("text: '{} emu'", lines[6])));
    EXPECT_THAT(found.documents(0).id(), testing::EndsWith("text:7"));
    EXPECT_NEAR(found.documents(0).score(), 1, 1e-5);
    const auto alike =
        Ok(Ask(&Stub::SearchDocuments, fmt::format("document: '{}'", found.documents(0).id())));
    EXPECT_EQ(alike.documents(0).id(), found.documents(1).id());
    EXPECT_EQ(Ok(Ask(&Stub::SearchDocuments, "text: 'emu'")).documents_size(), 0);
  }
  ServeTrained(text, "model: MODEL_PPMI");
  EXPECT_THAT(ErrorOf(Ask(&Stub::SearchDocuments, "text: 'a1'")), HasSubstr("keeps no documents"));
}

TEST_F(SearchFeatures, PhrasesAreLearnedAndAppliedToQueries) {
  std::string text = TopicText(1000, 1);
  for (int i = 0; i < 20; ++i) text += "a1 New York Times a2\nb1 new york b2\n";
  ServeTrained(text + "new\nyork\n", "model: MODEL_PPMI phrases: 2");
  const auto reply =
      Ok(Ask(&Stub::GetVectors, "words: ['New York', 'new york times', 'new', 'times']"));
  EXPECT_EQ(reply.results(0).match().word(), "new_york");
  EXPECT_EQ(reply.results(0).count(), 20);
  EXPECT_EQ(reply.results(1).match().word(), "new_york_times");
  EXPECT_EQ(reply.results(2).count(), 1);
  EXPECT_TRUE(reply.results(3).has_error());
  EXPECT_EQ(Ok(Ask(&Stub::Embed, "texts: 'the New York Times, New York'"))
                .results(0)
                .coverage()
                .known_tokens(),
            3);
}

// (40 - 1) * tokens / (40 * 40) is 1.95 for 80 tokens.
TEST_F(SearchFeatures, APhraseNeedsWord2phrasesScore) {
  std::string text;
  for (int i = 0; i < 40; ++i) text += "ice cream\n";
  ServeTrained(text, "model: MODEL_COUNT phrases: 1 phrase_threshold: 1.96");
  EXPECT_FALSE(client_->Vector("s", "ice_cream").ok());
  ServeTrained(
      text + "ice\n",
      "model: MODEL_COUNT phrases: 1 phrase_threshold: 1.9 matrix: MATRIX_KIND_TERM_DOCUMENT");
  EXPECT_OK(client_->Vector("s", "ice_cream"));
}

TEST_F(SearchFeatures, AnUnknownWordIsComposedFromItsNgrams) {
  Space space = SpaceOf({{"owl", {1, 0}}, {"fox", {0, 1}}});
  v1::Subwords& subwords = *space.record.mutable_subwords();
  subwords.set_min_length(3);
  subwords.set_max_length(4);
  subwords.set_buckets(2);
  space.subwords = std::move(SpaceOf({{"0", {5, 0}}, {"1", {0, 5}}}).vectors.mutable_dense());
  Serve(space);
  const std::vector<uint32_t> buckets = SubwordBuckets("émü", subwords);
  ASSERT_EQ(buckets.size(), 5);
  EXPECT_THAT(Ok(client_->Vector("s", "émü")),
              ElementsAre(std::ranges::count(buckets, 0), std::ranges::count(buckets, 1)));
  EXPECT_EQ(Ok(client_->Neighbors("s", "émü")).matches(0).kind(), v1::MATCH_KIND_COMPOSED);
}

TEST_F(SearchFeatures, ABlendLeansToTheWordThatWasMeant) {
  Space space = SpaceOf({{"réceive", {1, 0}}, {"rélieve", {0, 1}}, {"owl", {1, 0}}});
  space.record.mutable_subwords()->set_intended_word_weight(0.5);
  space.record.mutable_subwords()->set_buckets(1);
  space.subwords = Matrix(1, 2);
  Serve(space);
  // The first is one slip from both words, and goes to the more frequent.
  for (const char* typed : {"récieve", "éceive", "réceiv", "réceivee", "receive", "érceive"})
    EXPECT_THAT(Ok(client_->Vector("s", typed)), ElementsAre(testing::Gt(0), 0)) << typed;
  EXPECT_THAT(Ok(client_->Vector("s", "rélive")), ElementsAre(0, testing::Gt(0)));
  for (const char* typed : {"recieve", "owls"})
    EXPECT_TRUE(absl::IsNotFound(client_->Vector("s", typed).status())) << typed;
}

}  // namespace
}  // namespace firth
