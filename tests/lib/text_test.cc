
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>
#include <unicode/brkiter.h>
#include <map>
#include <random>

#include "firth/v1/service.pb.h"
#include "lib/records/table.h"
#include "lib/text/folding.h"
#include "lib/text/json.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
#include "tests/support/support.h"

namespace firth {
namespace {

std::vector<std::string> Tokens(std::string_view text) {
  return Tokenizer(v1::TOKENIZER_UNICODE).Split(text);
}

TEST(Tokenizer, SplitsProse) {
  EXPECT_THAT(Tokens("\"Don't\" pay $1,000.50, e.g. well-known U.S. firms!"),
              ElementsAre("don't", "pay", "1,000.50", "e.g", "well", "known", "u.s", "firms"));
  EXPECT_THAT(Tokens("Die STRASSE, die Straße: „Übel“"),
              ElementsAre("die", "strasse", "die", "straße", "übel"));
  EXPECT_THAT(Tokens("Привет,\u00A0МИР — да"), ElementsAre("привет", "мир", "да"));
  EXPECT_THAT(Tokens("我们喜欢音乐。"), ElementsAre("我们", "喜欢", "音乐"));
}

TEST(Tokenizer, GivesOneSpellingToWhatLooksTheSame) {
  EXPECT_EQ(Tokens("cafe\u0301 ﬁne don\u2019t hy\u00ADphen ＡＢ \uFEFFmark"),
            Tokens("café fine don't hyphen ab mark"));
}

TEST(Tokenizer, WhitespaceKeepsAllButBadBytes) {
  EXPECT_THAT(Tokenizer(v1::TOKENIZER_WHITESPACE).Split(" C++\ta\u00A0b, na\xC3\n"),
              ElementsAre("C++", "a\u00A0b,", "na\\xc3"));
}

TEST(Tokenizer, TheAsciiPathAgreesWithIcu) {
  UErrorCode error = U_ZERO_ERROR;
  const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), error));
  std::mt19937 random(1);
  constexpr std::string_view kAlphabet = "abZ019_..'',; -\"/(";
  for (int round = 0; round < 20'000; ++round) {
    std::string text(1 + random() % 10, ' ');
    for (char& c : text) c = kAlphabet[random() % kAlphabet.size()];
    const auto wide = icu::UnicodeString::fromUTF8(text).toLower();
    breaks->setText(wide);
    std::vector<std::string> expected;
    for (int start = 0, end = breaks->next(); end != icu::BreakIterator::DONE;
         start = std::exchange(end, breaks->next())) {
      std::string piece;
      wide.tempSubStringBetween(start, end).toUTF8String(piece);
      if (piece.find_first_of("abz019") != piece.npos) expected.push_back(piece);
    }
    ASSERT_EQ(Tokens(text), expected) << text;
  }
}

std::string Words(std::string_view text) {
  return fmt::format("{}", fmt::join(Tokenizer(v1::TOKENIZER_UNICODE, 1).Split(text), " "));
}

TEST(Tokenizer, TermsThatUsersSearchForStayApart) {
  EXPECT_EQ(Words("C++, c# (c) .NET net c++11 ＃x Ｃ＋＋ 😀😀!"),
            "c++ c# c .net net c++ 11 x c++ 😀 😀");
  EXPECT_EQ(Words("boundary-layer state-of-the-art 1990s 2nd 3D mp3 item#3 a++b"),
            "boundary layer state of the art 1990s 2nd 3d mp3 item 3 a b");
  EXPECT_EQ(Words("🇹🇷 👩\u200D💻 ©"), "🇹🇷 👩\u200D💻");
  EXPECT_THAT(Tokens("c++ c# wi-fi 16gb 😀 İzmir"),
              ElementsAre("c", "c", "wi", "fi", "16gb", "i\u0307zmir"));
}

TEST(Tokenizer, SpellingsThatAReaderTakesForOneAreOne) {
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {"Wi-Fi e\u2011mail", "wifi email"},
           {"16gb 2.4GHz", "16 GB 2.4 ghz"},
           {"İzmir IŞIK", "izmir ışık"},
           {"STRASSE", "Straße"},
           {"ΟΔΟΣ", "οδός"},
           {"ёлка за\u0301мок", "елка замок"},
           {"كَتَبَ كـتـاب أحمد مدرسة ١٢", "كتب كتاب احمد مدرسه 12"},
           {"می\u200Cخواهم کتاب", "ميخواهم كتاب"},
           {"שָׁלוֹם", "שלום"},
           {"👍🏽 ❤\uFE0F", "👍 ❤"},
           {"cafe\u0301 ﬁne don\u2019t hy\u00ADphen Acme™", "café fine don't hyphen acme"}}) {
    EXPECT_EQ(Words(one), Words(other));
    EXPECT_FALSE(Words(one).empty());
  }
  EXPECT_NE(Words("schön мой"), Words("schon мои"));
  EXPECT_EQ(WithoutAccents("café łódź мой"), "cafe lodz мой");
}

// Each token as TOKEN=SOURCE, and a joined one with a plus.
std::string SearchTokens(std::string_view text) {
  std::vector<std::string> tokens;
  Tokenizer(v1::TOKENIZER_UNICODE, 1).SplitForSearch(text, [&](const SearchToken& token) {
    const std::string_view source = text.substr(token.begin, token.end - token.begin);
    tokens.push_back(fmt::format("{}{}{}{}", token.joined ? "+" : "", token.text,
                                 source == token.text ? "" : "=",
                                 source == token.text ? "" : source));
  });
  return fmt::format("{}", fmt::join(tokens, " "));
}

TEST(Tokenizer, SearchHasEachPartAndTheirJoinedForm) {
  EXPECT_EQ(SearchTokens("Wi-Fi, 16gb."), "wi=Wi fi=Fi +wifi=Wi-Fi 16 gb +16gb");
  EXPECT_EQ(SearchTokens("ab-1234/x libfoo2.0"),
            "ab 1234 x +ab1234x=ab-1234/x libfoo 2.0 +libfoo2.0");
  EXPECT_EQ(SearchTokens("c++/c# .net u.s.a. 1,000 don't"),
            "c++ c# .net usa=u.s.a 1000=1,000 don't");
  EXPECT_EQ(SearchTokens("«İzmir'den» Maß 我们喜欢"),
            "izmir=İzmir den +izmirden=İzmir'den mass=Maß 我们 喜欢");
}

TEST(Tokenizer, TheQuickWayAgreesWithTheWayOfOtherScripts) {
  std::mt19937 random(4);
  constexpr std::string_view kAlphabet = "abcZ019_.',;--/+# ";
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    std::string wide;  // The same in full-width forms, which fold to it.
    for (size_t size = 1 + random() % 12; size > 0; --size) {
      text += kAlphabet[random() % kAlphabet.size()];
      icu::UnicodeString(text.back() == ' ' ? ' ' : text.back() + 0xFEE0).toUTF8String(wide);
    }
    ASSERT_EQ(Words(text), Words(wide)) << text;
  }
}

TEST(Tokenizer, SearchTokensAreValidAndLieInTheirText) {
  std::mt19937 random(5);
  const std::vector<std::string> pieces = {"a", "İ",    "1", "½",      "-",      ".",  "'",
                                           "_", "+",    " ", "\u0301", "\u200D", "😀", "我",
                                           "ﷺ", "\xFF", "ـ", "ﾞ",      "net",    ","};
  Tokenizer tokenizer(v1::TOKENIZER_UNICODE, 1);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t size = random() % 10; size > 0; --size) text += pieces[random() % pieces.size()];
    const auto check = [&](std::string_view token) {
      ASSERT_TRUE(!token.empty() && IsValidUtf8(token) &&
                  token.find_first_of(kAsciiSpaces) == token.npos)
          << text;
    };
    tokenizer.Split(text, check);
    tokenizer.SplitForSearch(text, [&](const SearchToken& token) {
      check(token.text);
      ASSERT_TRUE(token.begin < token.end && token.end <= text.size()) << text;
      ASSERT_TRUE(IsValidUtf8(text.substr(token.begin, token.end - token.begin))) << text;
    });
  }
}

TEST(Tokenizer, AnyBytesGiveValidTokens) {
  std::mt19937 random(2);
  for (const v1::Tokenizer kind : {v1::TOKENIZER_UNICODE, v1::TOKENIZER_WHITESPACE}) {
    std::string text(100'000, ' ');
    std::ranges::generate(text, std::ref(random));
    for (const std::string& token : Tokenizer(kind).Split(text))
      ASSERT_TRUE(!token.empty() && IsValidUtf8(token));
  }
}

TEST(Lexicon, AgreesWithAMap) {
  std::mt19937 random(3);
  Lexicon lexicon;
  std::map<std::string, WordId> plain;
  for (int i = 0; i < 20'000; ++i) {
    const std::string word = i == 7 ? "" : std::to_string(random() % 8000);
    ASSERT_EQ(lexicon.Find(word).has_value(), plain.contains(word));
    const auto [entry, added] = plain.try_emplace(word, plain.size());
    ASSERT_EQ(lexicon.Add(word), std::pair(entry->second, added));
    ASSERT_EQ(lexicon[entry->second], word);
  }
}

TEST(Json, MeansWhatProtobufsOwnPrinterWrites) {
  v1::DescribeSpaceResponse message;
  message.mutable_space()->set_name("q\"\\\n\x01 é <");
  message.add_versions(4'000'000'000);
  message.mutable_error()->set_code(-5);
  v1::SpaceRecord& record = *message.mutable_record();
  record.set_words(UINT64_MAX);
  record.mutable_options()->set_model(v1::MODEL_LSA);
  record.mutable_options()->set_unit_rows(false);
  record.mutable_created()->set_seconds(1'800'000'000);
  for (const double loss : {0.1, -1e-300, 3e21, HUGE_VAL}) record.add_epoch_losses(loss);
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
#if GOOGLE_PROTOBUF_VERSION < 5026000
  options.always_print_primitive_fields = true;
#else
  options.always_print_fields_with_no_presence = true;
#endif
  std::string expected;
  ASSERT_TRUE(google::protobuf::util::MessageToJsonString(message, &expected, options).ok());
  std::array<google::protobuf::Struct, 2> parsed;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(expected, &parsed[0]).ok());
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(ToJson(message), &parsed[1]).ok());
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(parsed[0], parsed[1]))
      << expected << ToJson(message);
}

class Tables : public FolderTest {
 protected:
  StatusOr<std::vector<TableRow>> Read(std::string_view text) {
    std::vector<TableRow> rows;
    FIRTH_RETURN_IF_ERROR(ReadOneInput(Write("table", text), [&](Input& input) {
      return ReadTable(input, [&](const TableRow& row) {
        rows.push_back(row);
        return OkStatus();
      });
    }));
    return rows;
  }
};

TEST_F(Tables, ReadTheSameHoweverTheyWereSaved) {
  for (const char* text :
       {"owl\t1.5\nfox\t2\n", "\uFEFFowl,1.5\r\n\r\n,\r\nfox,2",
        "sep=;\n\"owl\";1,5;;\nfox; 2 ;;\n", "# remark, with commas\nowl   1.5\n fox 2\n"}) {
    const std::vector<TableRow> rows = Ok(Read(text));
    ASSERT_EQ(rows.size(), 2) << text;
    EXPECT_EQ(rows[0].cells[0], "owl");
    EXPECT_EQ(Ok(rows[0].Number(1)), 1.5);
    EXPECT_THAT(rows[1].cells, ElementsAre("fox", "2"));
  }
}

TEST_F(Tables, NameWhatIsAmbiguous) {
  EXPECT_THAT(ErrorOf(Ok(Read("a;1\nb;1,500\n"))[1].Number(1)),
              HasSubstr("table:2: '1,500' is ambiguous"));
  EXPECT_THAT(ErrorOf(Read("a,1\ncaf\xE9,2\n")), HasSubstr("table:2: this is not UTF-8"));
  EXPECT_THAT(ErrorOf(Read("a,1\n\"b,2\nc,3\n")), HasSubstr("table:2: a quote is not closed"));
}

}  // namespace
}  // namespace firth
