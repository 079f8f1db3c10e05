// What a searcher expects of a search space.
#include <set>

#include "lib/text/json.h"
#include "tests/search/searching.h"

namespace firth {
namespace {

class Finding : public SearchSpaceTest {
 protected:
  static std::string Shop() {
    return JsonLine("shoe", "Red running shoes", "Light shoes for the road, with a wide toe box.",
                    R"(, "price": 80, "brand": "Acme", "tags": ["sport", "red"])") +
           JsonLine("pair", "Shoes for running in red",
                    "Red running shoes, and more red running shoes.",
                    R"(, "price": 120.5, "brand": "Bolt")") +
           JsonLine("router", "Wi-Fi router", "It has 16GB of storage. Ask for part XK-4471/B.",
                    R"(, "price": "n/a", "brand": "Acme")") +
           JsonLine("kettle", "Electric kettle", "The kettle boils water for the café in a minute.",
                    R"(, "price": 25, "brand": "007")") +
           JsonLine("blank", "", "");
  }

  void ServeShop() { Serve(Ok(TrainOn(Shop(), {"price", "brand", "tags"}))); }
};

TEST_F(Finding, FormsOfAWordAndPartNumbers) {
  ServeShop();
  EXPECT_THAT(messages_.str(), HasSubstr("the language is english"));
  for (const char* query : {"kettles", "boiling", "CAFE"})
    EXPECT_EQ(Best(query), "kettle") << query;
  for (const char* query : {"wifi", "wi fi", "16 GB", "xk4471b", "XK-4471/B"})
    EXPECT_EQ(Best(query), "router") << query;
  EXPECT_THAT(Found("text: 'zeppelin'"), ElementsAre());
  EXPECT_THAT(Found("text: ' ?! '"), ElementsAre());
}

TEST_F(Finding, AnExactTitleComesFirst) {
  ServeShop();
  EXPECT_EQ(Found("text: 'red running shoes' mode: SEARCH_MODE_KEYWORDS")[0], "pair");
  const auto response = Search("text: 'RED running, shoes' explain: true");
  EXPECT_EQ(response.documents(0).id(), "shoe");
  EXPECT_GT(response.documents(0).parts().title(), 0);
  for (const auto& document : response.documents()) {
    const v1::ScoreParts& parts = document.parts();
    EXPECT_NEAR(parts.keywords() + parts.meaning() + parts.feedback() + parts.title(),
                document.score(), 1e-5);
  }
}

TEST_F(Finding, AMisspeltQueryIsCorrected) {
  ServeShop();
  for (const auto& [typed, meant] : {std::pair{"Electric ketlte!", "Electric kettle!"},
                                     {"electrickettle", "electric kettle"},
                                     {"elecktrik", "electric"}}) {
    const auto response = Search(fmt::format("text: '{}'", typed));
    EXPECT_EQ(response.corrected_text(), meant);
    EXPECT_EQ(response.documents(0).id(), "kettle");
    EXPECT_EQ(response.coverage().unknown_words_size(), 1);
  }
  EXPECT_THAT(Found("text: 'ketlte' verbatim: true"), ElementsAre());
  EXPECT_EQ(Search("text: 'kettle 4472'").corrected_text(), "");
}

TEST_F(Finding, ResultsHaveTheirFieldsAndASnippet) {
  ServeShop();
  EXPECT_EQ(ToJson(Search("text: 'road'").documents(0).fields()),
            R"({"brand":"Acme","price":80,"tags":["sport","red"]})");
  const v1::ScoredDocument kettle = Search("text: 'minutes cafe'").documents(0);
  EXPECT_EQ(kettle.snippet(), "The kettle boils water for the café in a minute.");
  ASSERT_EQ(kettle.highlights_size(), 2);
  EXPECT_EQ(ToJson(kettle.highlights(1)), R"({"start":41,"end":47})");
  EXPECT_EQ(Search("text: 'road' ids_only: true").documents(0).snippet(), "");
}

TEST_F(Finding, ConditionsCompareNumbersAsNumbers) {
  ServeShop();
  const auto passing = [&](const std::string& condition) {
    const Ids ids = Found(fmt::format("text: 'shoes kettle router' where {{ {} }}", condition));
    return std::set(ids.begin(), ids.end());
  };
  EXPECT_THAT(passing("field: 'price' max { string_value: '80.0' }"),
              ElementsAre("kettle", "shoe"));
  EXPECT_THAT(passing("field: 'PRICE' above { number_value: 80 }"), ElementsAre("pair"));
  EXPECT_THAT(passing("field: 'tags' equals { string_value: 'red' }"), ElementsAre("shoe"));
  EXPECT_THAT(passing("field: 'brand' equals { number_value: 7 }"), ElementsAre());
  EXPECT_THAT(passing("field: 'brand' one_of { values { string_value: '007' } values { "
                      "string_value: 'Bolt' } }"),
              ElementsAre("kettle", "pair"));
  EXPECT_THAT(ErrorOf(Ask(&Stub::SearchDocuments, "text: 'a' where { field: 'size' }")),
              HasSubstr("it has price, brand, tags"));
  EXPECT_THAT(ErrorOf(Ask(&Stub::SearchDocuments, "text: 'a' where { field: 'price' }")),
              HasSubstr("needs equals"));
}

TEST_F(Finding, RelatedDocumentsAndBatches) {
  ServeShop();
  const Ids related = Found("document: 'shoe'");
  EXPECT_EQ(related[0], "pair");
  EXPECT_THAT(related, Not(testing::Contains("shoe")));
  EXPECT_THAT(Found("document: 'blank'"), ElementsAre());
  const auto batch = Ok(Ask(&Stub::BatchSearchDocuments,
                            "requests { text: 'kettle' } requests { document: 'no' } requests {}"));
  EXPECT_EQ(ToJson(batch.results(0).response()), ToJson(Search("text: 'kettle'")));
  EXPECT_THAT(batch.results(1).error().message(), HasSubstr("has no document"));
  EXPECT_THAT(batch.results(2).error().message(), HasSubstr("no text or document"));
}

TEST_F(Finding, WordAndTextCallsWorkToo) {
  ServeShop();
  EXPECT_NEAR(Ok(client_->Similarity("s", "Shoe", "shoes")).score(), 1, 1e-6);
  const auto documents = Ok(Ask(&Stub::ListDocuments, "page_size: 3"));
  const auto rest =
      Ok(Ask(&Stub::ListDocuments, "page_token: '" + documents.next_page_token() + "'"));
  ASSERT_EQ(rest.documents_size(), 2);
  EXPECT_EQ(rest.next_page_token(), "");
  const auto embedded = Ok(Ask(
      &Stub::Embed,
      "texts: 'Electric kettle. The kettle boils water for the café in a minute.' texts: 'zzz'"));
  EXPECT_THAT(embedded.results(0).vector().values(),
              testing::Pointwise(testing::FloatNear(1e-6), rest.documents(0).vector().values()));
  EXPECT_THAT(embedded.results(1).coverage().unknown_words(), ElementsAre("zzz"));

  const auto ranked = Ok(Ask(&Stub::RankTexts,
                             "query: 'zeppelin shoes' candidates: ['a kettle', '', "
                             "'one red shoe', 'Zeppelins and a shoe']"));
  EXPECT_EQ(ranked.results(0).index(), 3);
  EXPECT_EQ(ranked.results(1).index(), 2);
  EXPECT_FALSE(ranked.results(3).has_score());
}

TEST_F(Finding, ALongDocumentIsFoundOnceByItsBestPassage) {
  Random random(1);
  std::string docs = JsonLine(
      "book", "",
      MadeUpText(random, 0, 2900) + "a walrus on an iceberg " + MadeUpText(random, 0, 3000));
  docs += JsonLine("note", "", "walrus " + MadeUpText(random, 1, 400));
  for (int i = 0; i < 20; ++i) docs += JsonLine(std::to_string(i), "", MadeUpText(random, i, 200));
  Serve(Ok(TrainOn(docs)));
  const auto response = Search("text: 'walrus' mode: SEARCH_MODE_KEYWORDS");
  ASSERT_EQ(response.documents_size(), 2);
  EXPECT_EQ(response.documents(0).id(), "book");
  EXPECT_THAT(
      response.documents(0).snippet(),
      AllOf(testing::StartsWith("…"), HasSubstr("walrus on an iceberg"), testing::EndsWith("…")));
  EXPECT_EQ(std::ranges::count(Found("text: 'bakbakbakbak' k: 30"), "book"), 1);
}

TEST_F(Finding, VectorsFindDocumentsThatLackTheQuerysWord) {
  Random random(2);
  std::string docs;
  for (int i = 0; i < 400; ++i) {
    docs += JsonLine(fmt::format("{}-{}", i % 8, i), "",
                     MadeUpText(random, i % 8, 20) + (i % 80 == 3 ? "walrus" : ""));
  }
  Serve(Ok(TrainOn(docs, {}, "epochs: 3")));
  EXPECT_THAT(Found("text: 'walrus' k: 20 mode: SEARCH_MODE_KEYWORDS"), testing::SizeIs(5));
  EXPECT_THAT(Found("text: 'walrus' k: 20"),
              AllOf(testing::SizeIs(20), testing::Each(testing::StartsWith("3-"))));
}

TEST_F(Finding, LoggedQueriesTeachWordsThatNoDocumentHas) {
  Serve(
      Ok(TrainOn(Shop(), {}, "", Write("pairs.tsv", "sneakers\tshoe\ntea\tkettle\nhat\tgone\n"))));
  EXPECT_THAT(messages_.str(), HasSubstr("2 logged queries; 1 more"));
  EXPECT_EQ(Best("sneaker"), "shoe");
  EXPECT_EQ(Found("text: 'tea' mode: SEARCH_MODE_VECTORS")[0], "kettle");
  EXPECT_THAT(ErrorOf(TrainOn(Shop(), {}, "", Write("swapped.tsv", "shoe\tsneakers\n"))),
              HasSubstr("a query, then an id"));
}

TEST_F(Finding, OtherLanguages) {
  Serve(Ok(
      TrainOn(JsonLine("haus", "", "Die alten Häuser stehen seit vielen Jahren an der Straße.") +
              JsonLine("hund", "", "Der Hund schläft den ganzen Tag und wartet auf das Essen."))));
  EXPECT_THAT(messages_.str(), HasSubstr("the language is german"));
  EXPECT_EQ(Found("text: 'Haus' verbatim: true")[0], "haus");
  Serve(Ok(TrainOn(JsonLine("city", "", "北京是中华人民共和国的首都，也是一座历史悠久的城市。") +
                   JsonLine("river", "", "长江是亚洲最长的河流，流经中国许多省份。"))));
  EXPECT_THAT(messages_.str(), HasSubstr("the language is chinese, so words are not stemmed"));
  EXPECT_EQ(Best("最长河流"), "river");
  EXPECT_EQ(Best("共和"), "city");
  for (const auto& [named, stemmer] :
       {std::pair{"DE", "german"}, {"French", "french"}, {"polish", "none"}, {"zh", "none"}}) {
    EXPECT_EQ(
        Ok(TrainOn(Shop(), {}, fmt::format("language: '{}'", named))).record.options().language(),
        stemmer);
  }
  EXPECT_THAT(ErrorOf(TrainOn(Shop(), {}, "language: 'englsh'")), HasSubstr("english"));
}

TEST_F(Finding, ACollectionWithNothingToLearnIsRefused) {
  EXPECT_THAT(ErrorOf(TrainOn(JsonLine("a", "", "?"))), HasSubstr("no words"));
  std::string repeats;
  for (int i = 0; i < 20; ++i) repeats += JsonLine("same", "", "one two");
  EXPECT_THAT(ErrorOf(TrainOn(repeats)), HasSubstr("19 of 20 records repeat an id"));
}

}  // namespace
}  // namespace firth
