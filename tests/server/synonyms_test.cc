#include <array>
#include <map>
#include <set>

#include "lib/base/random.h"
#include "lib/synonyms/side_by_side.h"
#include "lib/synonyms/term_filter.h"
#include "tests/server/serving.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/train.h"

namespace firth {
namespace {

using testing::Contains;
using testing::Each;
using testing::IsEmpty;

TEST(WordShapes, Numbers) {
  for (const char* word : {"13", "16gb", "b12", "1,000", "½", "²", "٣", "十三", "Ⅻ"})
    EXPECT_TRUE(IsNumber(word)) << word;
  for (const char* word : {"pro", "一般", "été"}) EXPECT_FALSE(IsNumber(word)) << word;
}

TEST(WordShapes, EndingsAreWholeCharacters) {
  EXPECT_EQ(EndingsOf("walking", "walked"), Endings("ed", "ing"));
  EXPECT_EQ(EndingsOf("книги", "книга"), Endings("а", "и"));
  EXPECT_EQ(EndingsOf("book", "books"), Endings("", "s"));
  EXPECT_EQ(EndingsOf("его", "егу"), std::nullopt);
  EXPECT_EQ(EndingsOf("book", "bookshelf"), std::nullopt);
  EXPECT_EQ(EndingsOf("book", "book"), std::nullopt);
}

TEST(WordShapes, PrefixesAndSpellings) {
  EXPECT_TRUE(DifferByPrefix("able", "unable"));
  EXPECT_TRUE(DifferByPrefix("increase", "decrease"));
  EXPECT_FALSE(DifferByPrefix("mainly", "mostly"));
  EXPECT_TRUE(DifferBySpelling("colour", "color"));
  EXPECT_TRUE(DifferBySpelling("centre", "center"));
  for (const auto& [a, b] : std::map<std::string, std::string>{
           {"typical", "atypical"}, {"micro", "macro"}, {"vii", "viii"}, {"color", "color"}})
    EXPECT_FALSE(DifferBySpelling(a, b)) << a;
}

TEST(SideBySide, AgreesWithAPlainCount) {
  constexpr WordId kWords = 150;
  Random random(1);
  std::vector<WordId> ids(SideBySideCounts::kReach, kWords);
  while (ids.size() < 100'000) ids.push_back(random.Below(kWords + 10));
  std::vector<MutualNeighbors> pairs;
  for (WordId a = 0; a < kWords; ++a) {
    for (WordId b = a + 1; b < kWords; ++b) {
      if (random.Below(20) == 0) pairs.push_back({{a, b}});
    }
  }
  std::map<WordPair, uint32_t> plain;
  for (size_t i = 0; i < ids.size(); ++i) {
    for (size_t j = i + 1; j <= i + 3 && j < ids.size() && ids[j] < kWords; ++j)
      ++plain[WordPair::Of(ids[i], ids[j])];
  }
  SideBySideCounts counts(pairs, kWords);
  counts.Add(ids);
  for (size_t i = 0; i < pairs.size(); ++i) ASSERT_EQ(counts[i], plain[pairs[i].words]);
}

// Blocks must not lose or repeat the ids at their edges, whichever thread takes them.
TEST(Evidence, IsThatOfOnePassOverTheCorpus) {
  Space space = RandomSpace(300, 8, 1);
  Random random(2);
  std::vector<WordId> ids = {300};
  while (ids.size() < 8'500'000) ids.push_back(random.Below(1 + random.Below(301)));
  ids.push_back(300);
  const auto read = [&](uint64_t first, std::span<WordId> part) {
    EXPECT_LE(first + part.size(), ids.size() - 2);
    std::copy_n(&ids[1 + first], part.size(), part.begin());
    return OkStatus();
  };
  ASSERT_OK(AddSynonymEvidence({ids.size() - 2, read}, 2, space));
  UsageCounts whole(300, 300);
  whole.Add(ids);
  EXPECT_TRUE(
      std::ranges::equal(Ok(space.parts["synonyms"].Get<int8_t>("usage")), whole.Sketches()));
}

// A made-up shop with 60 kinds of goods. Each has a noun with a plural, a synonym, a sibling that
// is listed beside it, and its own verbs and materials. Any of them may have a colour and a size.
class Shop {
 public:
  enum Role : uint8_t {
    kNoun,
    kSynonym,
    kSibling,
    kVerb,
    kMaterial = kVerb + 3,
    kRoles = kMaterial + 3
  };
  static constexpr size_t kKinds = 60;
  static constexpr std::array kColors = {"red", "blue", "white", "green"};
  static constexpr std::array kSizes = {"12", "13", "14", "16"};

  Shop() {
    for (std::string& word : words_) {
      while (word.size() < 7) word += static_cast<char>('a' + random_.Below(26));
    }
  }

  const std::string& Word(size_t kind, size_t role) const { return words_[kind * kRoles + role]; }

  std::string Text(size_t lines) {
    std::string text;
    for (size_t line = 0; line < lines; ++line) {
      const size_t kind = random_.Below(kKinds);
      const auto noun = [&](size_t role) {
        return Word(kind, role) + (random_.Below(4) ? "" : "s");
      };
      const size_t role = random_.Below(2) ? kNoun : kSynonym;
      const std::array goods = {noun(role), noun(role), noun(kSibling),
                                noun(role) + " or " + noun(kSibling)};
      const std::string color = random_.Below(10) ? "" : kColors[random_.Below(4)];
      const std::string size = random_.Below(10) ? "" : kSizes[random_.Below(4)];
      text += fmt::format("to {} the {} {} is a {} of {} and\n",
                          Word(kind, kVerb + random_.Below(3)), color, goods[random_.Below(4)],
                          size, Word(kind, kMaterial + random_.Below(3)));
    }
    return text;
  }

 private:
  Random random_{3};
  std::array<std::string, kKinds * kRoles> words_;
};

class TermsForAnEngine : public ServingTest {
 protected:
  Space Trained(const std::string& text, const std::string& options, const Base* base = nullptr) {
    v1::TrainingOptions given;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(options, &given));
    return Ok(Train({.paths = {Write("text", text)}}, Ok(CompleteOptions(given)),
                    {reporter_, folder_}, base));
  }

  std::vector<std::string> SynonymsOf(const std::string& word) const {
    const auto reply = Ok(Ask(&Stub::Synonyms, fmt::format("words: '{}'", word)));
    if (reply.rules().empty()) return {};
    std::vector<std::string> words = Split(reply.rules(0), ' ');
    for (std::string& each : words) std::erase(each, ',');
    return {words.begin() + 3, words.end()};
  }

  std::vector<std::string> ExpansionOf(const std::string& query, const char* more = "") const {
    const auto reply = Ok(Ask(&Stub::ExpandQuery, fmt::format("query: '{}' {}", query, more)));
    std::vector<std::string> terms;
    for (const auto& term : reply.terms()) terms.push_back(term.term());
    return terms;
  }

  size_t KindsWith(const std::function<std::string(size_t)>& synonym) const {
    size_t kinds = 0;
    for (size_t kind = 0; kind < Shop::kKinds; ++kind)
      kinds += std::ranges::count(SynonymsOf(shop_.Word(kind, Shop::kNoun)), synonym(kind));
    return kinds;
  }
  size_t KindsWith(Shop::Role role) const {
    return KindsWith([&](size_t kind) { return shop_.Word(kind, role); });
  }
  size_t KindsWithPlurals() const {
    return KindsWith([&](size_t kind) { return shop_.Word(kind, Shop::kNoun) + "s"; });
  }

  void ExpectHarmlessExpansion() const {
    const std::string& sibling = shop_.Word(0, Shop::kSibling);
    const std::string query = "red " + shop_.Word(0, Shop::kNoun) + " 13";
    EXPECT_THAT(ExpansionOf(query, "unfiltered: true k: 100"), Contains(sibling));
    EXPECT_THAT(ExpansionOf(query, "k: 100"),
                Each(Not(testing::AnyOf(sibling, "blue", "white", "green", "12", "14", "16", "to",
                                        "the", "is", "a", "of", "and"))));
  }

  static constexpr const char* kSkipGram = "model: MODEL_SKIPGRAM dim: 48 epochs: 3 sample: 0.01";
  Shop shop_;
};

TEST_F(TermsForAnEngine, SynonymsAreNotSiblingsNumbersOrFunctionWords) {
  Serve(Trained(shop_.Text(48'000), kSkipGram));
  EXPECT_GE(KindsWith(Shop::kSynonym), 15);
  EXPECT_GE(KindsWithPlurals(), 50);
  EXPECT_EQ(KindsWith(Shop::kSibling), 0);
  for (const char* word : {"13", "16", "the", "of"}) EXPECT_THAT(SynonymsOf(word), IsEmpty());
}

TEST_F(TermsForAnEngine, NoModelExpandsToAnotherColorNumberOrSibling) {
  const std::string text = shop_.Text(48'000);
  for (const char* model : {kSkipGram, "model: MODEL_LSA dim: 64", "model: MODEL_PPMI"}) {
    SCOPED_TRACE(model);
    Serve(Trained(text, model));
    ExpectHarmlessExpansion();
    size_t plurals = 0;
    for (size_t kind = 0; kind < Shop::kKinds; ++kind) {
      const std::string& noun = shop_.Word(kind, Shop::kNoun);
      plurals += std::ranges::count(ExpansionOf(noun), noun + "s");
    }
    EXPECT_GE(plurals, 40);
  }
}

TEST_F(TermsForAnEngine, ASearchSpaceExpandsFromItsDocuments) {
  Serve(Trained(shop_.Text(6000), "model: MODEL_SEARCH language: 'en' dim: 32 epochs: 2"));
  const std::string& noun = shop_.Word(0, Shop::kNoun);
  const std::string& material = shop_.Word(0, Shop::kMaterial);
  EXPECT_THAT(ExpansionOf(noun), AllOf(Contains(material), Not(Contains(noun))));
  EXPECT_THAT(ExpansionOf("red " + noun + " 13", "k: 100"),
              Each(Not(testing::AnyOf(shop_.Word(0, Shop::kSibling), "blue", "white", "green", "12",
                                      "14", "16", "to", "the", "is", "a", "of", "and"))));
  const auto only = fmt::format("filter {{ among {{ words: '{}' }} }}", material);
  EXPECT_THAT(ExpansionOf(noun, only.c_str()), ElementsAre(material));
  const auto respelt = Ok(Ask(&Stub::ExpandQuery, fmt::format("query: '{}q' k: 1", noun)));
  ASSERT_EQ(respelt.terms_size(), 1);
  EXPECT_EQ(respelt.terms(0).term(), noun);
  EXPECT_EQ(respelt.terms(0).weight(), 1);
  EXPECT_THAT(ExpansionOf("qqqqqqqqqqqq"), IsEmpty());
}

TEST_F(TermsForAnEngine, TagsExpandToThoseThatTheyAreListedWith) {
  Random random(4);
  std::string text;
  for (int line = 0; line < 2000; ++line) {
    for (int i = 0; i < 12; ++i)
      text += fmt::format("tag{:c}{:c} ", 'a' + line % 4, 'a' + random.Below(6));
    text += '\n';
  }
  Serve(Trained(text, "model: MODEL_SKIPGRAM dim: 16 sample: 0"));
  EXPECT_THAT(ExpansionOf("tagaa", "k: 3"),
              AllOf(testing::SizeIs(3), Each(testing::StartsWith("taga"))));
}

TEST_F(TermsForAnEngine, VectorsAloneGiveOnlyForms) {
  Space space = Trained(shop_.Text(48'000), kSkipGram);
  space.parts.clear();
  Serve(space);
  EXPECT_GE(KindsWithPlurals(), 50);
  EXPECT_EQ(KindsWith(Shop::kSynonym) + KindsWith(Shop::kSibling), 0);
  ExpectHarmlessExpansion();
}

TEST_F(TermsForAnEngine, FurtherTrainingKeepsWhatTheFirstCorpusSaid) {
  const Base base{.name = "s@1", .space = Trained(shop_.Text(48'000), kSkipGram)};
  const Space further = Trained(shop_.Text(100), kSkipGram, &base);
  const auto synonyms_in = [](const Space& space) {
    std::set<std::set<std::string_view>> pairs;
    const SynonymEvidence evidence = SynonymEvidence::Of(space);
    for (const auto& [a, b] : evidence.synonyms)
      pairs.insert({space.vocabulary.words[a], space.vocabulary.words[b]});
    return pairs;
  };
  EXPECT_THAT(synonyms_in(base.space), Not(IsEmpty()));
  EXPECT_EQ(synonyms_in(further), synonyms_in(base.space));
  Serve(further);
  ExpectHarmlessExpansion();
}

TEST_F(TermsForAnEngine, NoRuleHasATermThatLuceneWouldDropOrCut) {
  Serve(SpaceOf({{"half", {1, 0}}, {"½", {1, 0.1F}}, {"moiety", {1, 0.2F}}, {"far", {0, 1}}}));
  EXPECT_THAT(Ok(Ask(&Stub::Synonyms, "words: ['half', '½'] unfiltered: true")).rules(),
              ElementsAre("half => half, moiety"));
  EXPECT_TRUE(HasOuterSign("c++") && HasOuterSign(".net"));
  EXPECT_FALSE(HasOuterSign("can't") || HasOuterSign("हिंदी"));
}

}  // namespace
}  // namespace firth
