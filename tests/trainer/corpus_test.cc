#include "tests/trainer/training.h"

namespace firth {
namespace {

class Corpora : public TrainingTest {
 protected:
  StatusOr<Corpus> Read(const RecordSource& source, const std::string& options = "min_count: 1") {
    return ReadCorpus(source, Ok(OptionsFrom(options)), training_);
  }

  // The words, with "|" after each document.
  std::string TextOf(const RecordSource& source, const std::string& options = "min_count: 1") {
    const Corpus corpus = Ok(Read(source, options));
    std::vector<WordId> ids(corpus.stream.size());
    EXPECT_OK(corpus.stream.Read(0, ids));
    std::string text;
    for (const WordId id : ids)
      text += id == kEndOfDocument ? "|" : std::string(corpus.vocabulary.words[id]) + ' ';
    return text;
  }
};

TEST_F(Corpora, EveryLayoutGivesTheSameDocuments) {
  const std::string expected = "an owl |a fox ran |";
  for (const char* text :
       {"An owl.\nA fox ran", "\uFEFFAn owl\r\n\r\n--\r\nA fox ran\r\n", "An owl\rA fox ran\r",
        "{\"id\": 1, \"text\": \"An\\nowl\"}\r\n\n{\"text\": null}\n{\"Text\": \"A fox "
        "r\\u0061n\"}"}) {
    EXPECT_EQ(TextOf({.paths = {Write("one", text)}}), expected);
  }
  Write("many/b/2", "A fox\nran");
  Write("many/a", "An\nowl");
  Write("many/.hidden", "no");
  EXPECT_EQ(TextOf({.paths = {folder_ / "many"}, .layout = DocumentLayout::kFiles}), expected);
}

TEST_F(Corpora, ASpaceThatIsTrainedFurtherKeepsItsTokenizer) {
  const RecordSource source{.paths = {Write("text", "c++ c# c wi-fi 😀 İzmir izmir")}};
  const Corpus fresh = Ok(Read(source));
  EXPECT_THAT(WordsOf(fresh.vocabulary.words),
              ElementsAre("izmir", "c", "c#", "c++", "wifi", "😀"));
  EXPECT_EQ(fresh.tokenizer_version, 1);
  const Space old;
  const Corpus more =
      Ok(ReadCorpus(source, Ok(OptionsFrom("min_count: 1")), training_, nullptr, &old));
  EXPECT_THAT(WordsOf(more.vocabulary.words), ElementsAre("c", "fi", "izmir", "i\u0307zmir", "wi"));
  EXPECT_EQ(more.tokenizer_version, 0);
}

TEST_F(Corpora, TiesBreakByBytesAndRareWordsGo) {
  const RecordSource source{.paths = {Write("text", "c b x a\ny\nb a c c")}};
  EXPECT_THAT(WordsOf(Ok(Read(source, "min_count: 2")).vocabulary.words),
              ElementsAre("c", "a", "b"));
  EXPECT_EQ(TextOf(source, "min_count: 2"), "c b a ||b a c c |");
  EXPECT_EQ(TextOf(source, "min_count: 1 max_words: 2"), "c a ||a c c |");
}

TEST_F(Corpora, LongTextIsTheSameOnAnyNumberOfThreads) {
  for (const char line_end : {'\n', ' '}) {
    std::string text = TopicText(60'000, 1);
    std::ranges::replace(text, '\n', line_end);
    std::string expected;
    for (const std::string& line : Split(text, '\n'))
      expected += line + (line_end == ' ' ? "|" : " |");
    for (training_.threads = 1; training_.threads < 5; training_.threads += 3) {
      ASSERT_TRUE(TextOf({.paths = {Write("text", text)}}) == expected);
    }
  }
}

TEST_F(Corpora, TooLittleTextNamesTheTokensAndTheThreshold) {
  EXPECT_THAT(ErrorOf(TrainOn("owl fox elk\n", "min_count: 5")),
              AllOf(HasSubstr("3 tokens"), HasSubstr("minimum count of 5")));
  EXPECT_THAT(ErrorOf(TrainOn("", "min_count: 5")), HasSubstr("0 tokens"));
  EXPECT_THAT(ErrorOf(TrainOn("owl\nfox\n", "min_count: 1")),
              HasSubstr("no document has two words"));
}

TEST_F(Corpora, BadInputNamesTheFileAndLine) {
  EXPECT_THAT(ErrorOf(TrainOn("{\"text\": \"a\"}\n{\"text\": \n{\n", "")),
              HasSubstr("input:2: expected one JSON object"));
  EXPECT_THAT(ErrorOf(TrainOn(std::string("a\nb\0c", 5), "")), HasSubstr("input:2: a NUL byte"));
  EXPECT_THAT(ErrorOf(TrainOn("a\nsch\xF6n", "")), HasSubstr("input:2: this is not UTF-8"));
  EXPECT_THAT(ErrorOf(Read({.paths = {folder_ / "absent"}})), HasSubstr("absent: No such file"));
}

TEST_F(Corpora, OtherEncodingsAreConvertedAndStrayBytesReported) {
  EXPECT_EQ(TextOf({.paths = {Write("latin", "sch\xF6n gr\xFCn")}, .encoding = "windows-1252"}),
            "schön grün |");
  ASSERT_OK(Read({.paths = {Write("stray", TopicText(1000, 1) + "x\x92y")}}));
  EXPECT_THAT(messages_.str(),
              HasSubstr("as UTF-8, first at " + (folder_ / "stray:1001").string()));
}

TEST_F(Corpora, RealProseInThreeScriptsFindsItsCommonWords) {
  REQUIRE_TEST_DATA();
  for (const auto& [file, word] : {std::pair{"de.txt", "und"}, {"ru.txt", "и"}, {"zh.txt", "的"}}) {
    const Corpus corpus = Ok(Read({.paths = {TestData() / "corpus/multilingual" / file}}));
    EXPECT_EQ(corpus.vocabulary.words[0], word);
  }
}

}  // namespace
}  // namespace firth
