#include <bit>
#include <random>

#include "lib/formats/export.h"
#include "lib/formats/import.h"

#include "tests/support/support.h"

namespace firth {
namespace {

using namespace std::string_literals;

class Formats : public FolderTest {
 protected:
  StatusOr<Space> Import(std::string_view bytes) {
    return ImportVectors(Write("vectors.bin", bytes), reporter_);
  }
  std::vector<std::string> WordsIn(std::string_view bytes) {
    return WordsOf(Ok(Import(bytes)).vocabulary.words);
  }
};

TEST_F(Formats, ReadTheSameHoweverTheyWereSaved) {
  for (const std::string& text :
       {"2 2\nowl 1 0\nfox 0 1\n"s, "owl 1 0\nfox 0 1\n"s, "2 2\nowl 1 0 \nfox 0 1 "s,
        "\uFEFF2 2\r\nowl 1 0\r\nfox 0 1\r\n"s, "\n2\t2\n\nowl\t+1.0\t1e-60\n\n fox  0  1E0\r\r"s,
        "\xFF\xFEo\0w\0l\0 \0001\0 \0000\0\n\0f\0o\0x\0 \0000\0 \0001\0"s}) {
    const Space space = Ok(Import(text));
    EXPECT_THAT(WordsOf(space.vocabulary.words), ElementsAre("owl", "fox"));
    EXPECT_THAT(space.vectors.Row(0), ElementsAre(1, 0));
    EXPECT_THAT(space.vectors.Row(1), ElementsAre(0, 1));
  }
}

TEST_F(Formats, BinaryRowsMayEndInANewline) {
  for (const std::string& bytes :
       {"2 1\nowl \0\0\200\077fox \0\0\0\100"s, "2 1\nowl \0\0\200\077\nfox \0\0\0\100\n"s}) {
    const Space space = Ok(Import(bytes));
    EXPECT_THAT(WordsOf(space.vocabulary.words), ElementsAre("owl", "fox"));
    EXPECT_THAT(space.vectors.Row(0), ElementsAre(1));
    EXPECT_THAT(space.vectors.Row(1), ElementsAre(2));
  }
}

TEST_F(Formats, OnlyAsciiSpaceSeparates) {
  EXPECT_THAT(WordsIn("3 2\n\302\240 1 0\n\302\205 0 1\nowl 1 1\n"),
              ElementsAre("\302\240", "\302\205", "owl"));
}

TEST_F(Formats, WordsWithSpacesSurviveTextAndAreRefusedByBinary) {
  const Space space = Ok(Import("3 2\nbarn owl 1 0\nroute 66\t2 2\nfox 0 1\n"));
  for (const ExportFormat format : {ExportFormat::kWord2Vec, ExportFormat::kGlove}) {
    ASSERT_OK(ExportVectors(space, folder_ / "out", format));
    EXPECT_THAT(WordsIn(ReadFile(folder_ / "out")), ElementsAre("barn owl", "route 66", "fox"));
  }
  EXPECT_THAT(ErrorOf(ExportVectors(space, folder_ / "binary", ExportFormat::kWord2VecBinary)),
              HasSubstr("'barn owl'"));
  EXPECT_FALSE(fs::exists(folder_ / "binary"));
}

TEST_F(Formats, AWordMayEndInANumberOnceTheDimensionIsKnown) {
  for (const char* text : {"2 2\nowl\t0\t1\nroute 66\t1\t0\n", "2 2\nowl 0 1\nroute 66 1 0\n",
                           "owl\t0\t1\nroute 66\t1\t0\n"})
    EXPECT_THAT(WordsIn(text), ElementsAre("owl", "route 66")) << text;
  EXPECT_EQ(WordsIn("web 2.0 1 0\na 1 0\nb 1 0\nc 1 0\nd 1 0\ne 1 0\n")[0], "web 2.0");
  EXPECT_THAT(ErrorOf(Import("2 2\nowl 0 1\nfox 0.25 1 0\n")),
              HasSubstr("expected 2 values, found 3"));
}

TEST_F(Formats, AFaultyFileSaysHowToGoOn) {
  const std::vector<std::tuple<std::string, std::string, ImportOptions>> cases = {
      {"3 2\nowl 1 0\nfox 0 1\n", "--ignore-header", {.ignore_header = true}},
      {"2 1\nowl 1 0\nfox 0 1\n", "--ignore-header", {.ignore_header = true}},
      {"2 3\nowl 1 0\nfox 0 1\n", "--ignore-header", {.ignore_header = true}},
      {"4 2\nowl 1 0\n 1 1\nelk nan 1\nfox 0 1\n", "--skip-bad-rows", {.skip_bad_rows = true}},
      {"3 2\nowl \0\0\200\077\0\0\0\0fox \0\0\0\0\0\0\200\077elk \0"s,
       "--skip-bad-rows",
       {.skip_bad_rows = true}}};
  for (const auto& [bytes, advice, options] : cases) {
    EXPECT_THAT(ErrorOf(Import(bytes)), HasSubstr(advice));
    const Space space = Ok(ImportVectors(Write("faulty", bytes), reporter_, options));
    EXPECT_THAT(WordsOf(space.vocabulary.words), ElementsAre("owl", "fox"));
    EXPECT_THAT(space.vectors.Row(1), ElementsAre(0, 1));
  }
  EXPECT_THAT(ErrorOf(Import("\x80\2cgensim.models\nKeyedVectors\nq\0"s)),
              HasSubstr("save_word2vec_format"));
}

TEST_F(Formats, TheFirstOfTwoDuplicatesWins) {
  const Space space = Ok(Import("2 2\nowl 1 0\nowl 0 1\n"));
  EXPECT_EQ(space.vocabulary.size(), 1);
  EXPECT_THAT(space.vectors.Row(0), ElementsAre(1, 0));
  EXPECT_THAT(messages_.str(), HasSubstr("duplicate words: 1, such as 'owl' in row 2"));
}

TEST_F(Formats, BrokenWordsAreEscapedAndNeverMerge) {
  EXPECT_THAT(WordsIn("3 1\nna\303 1\nna\304 2\nna\\xc3 3\n"),
              ElementsAre("na\\xc3~", "na\\xc4", "na\\xc3"));
  EXPECT_THAT(messages_.str(), HasSubstr("not valid UTF-8: 2"));
}

TEST_F(Formats, BadFilesAreRefusedWithThePlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"3 2\nowl 1 0\nfox 0 1\n", "promises 3 rows, but the file holds 2"},
      {"1 2\nowl 1 0\nfox 0 1\n", "promises 1 rows, but the file holds 2"},
      {"1 2\nowl \0\0\200\077\0\0"s, "offset 4: the file is cut short inside the vector of 'owl'"},
      {"1 2\nowl 0,5 1,25\n", "vectors.bin:2: expected 2 values, but '1,25' is not a number"},
      {"owl 0,5 1,25\n", "vectors.bin:1: expected"},
      {"2 2\nowl nan 1\nfox 1 0\n", "vectors.bin:2: 'owl' has a value that is not a finite"},
      {"2 2\nowl 0 1\nfox 1e99 0\n", "vectors.bin:3: 'fox' has a value that is not a finite"},
      {"1 1\nowl \0\0\200\177"s, "row 1, at offset 4: 'owl' has a value that is not a finite"},
      {"owl 1 0\nfox 1\n", "vectors.bin:2: expected 2 values, found 1"},
      {"owl 1 0\nfox 1 2 3\n", "vectors.bin:2: expected 2 values, found 3"},
      {"1000000000000 300\nowl 1\n", "vectors.bin:1: the header promises 1000000000000 rows"},
      {"999999999 2\nowl 1 0\n", "the file holds 1"},
      {"1 999999999\nowl 1 0\n", "the dimension is 999999999"},
      {std::string(300, '\377') + " 1 0\n", "longer than the limit"},
      {"0 2\n", "holds no vectors"},
      {"", "is empty"}};
  for (const auto& [bytes, error] : cases) EXPECT_THAT(ErrorOf(Import(bytes)), HasSubstr(error));
}

TEST_F(Formats, AnyFiniteValuesComeBackBitForBit) {
  std::mt19937 random(1);
  for (const size_t dimension : {1, 3, 50}) {
    Space space = RandomSpace(500, dimension, 1);
    Matrix& matrix = space.vectors.mutable_dense();
    for (size_t row = 0; row < matrix.rows(); ++row) {
      for (float& value : matrix[row])
        value = std::bit_cast<float>(static_cast<uint32_t>(random()) & 0xFF7FFFFF);
    }
    matrix[1][0] = -0.0F;
    for (const ExportFormat format :
         {ExportFormat::kWord2Vec, ExportFormat::kWord2VecBinary, ExportFormat::kGlove}) {
      ASSERT_OK(ExportVectors(space, folder_ / "out", format));
      const Space back = Ok(ImportVectors(folder_ / "out", reporter_));
      ASSERT_EQ(WordsOf(back.vocabulary.words), WordsOf(space.vocabulary.words));
      for (size_t row = 0; row < matrix.rows(); ++row)
        ASSERT_EQ(BytesOf((*back.vectors.dense())[row]), BytesOf(matrix[row]));
    }
  }
}

TEST_F(Formats, FilesFromOtherToolsReadAsExpected) {
  REQUIRE_TEST_DATA();
  const std::vector<std::string> lines = Split(ReadFile(TestData() / "formats/expected.tsv"), '\n');
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = Split(line, '\t');
    SCOPED_TRACE(cells[0]);
    const StatusOr<Space> space = ImportVectors(TestData() / "formats" / cells[0], reporter_);
    if (cells[1].starts_with("must be refused")) {
      EXPECT_THAT(ErrorOf(space), HasSubstr(cells[0]));
      continue;
    }
    ASSERT_OK(space);
    EXPECT_EQ(space->vocabulary.size(), std::stoul(cells[2]));
    EXPECT_EQ(space->vectors.dimension(), std::stoul(cells[3]));
    EXPECT_EQ(space->vocabulary.words[0], cells[4]);
    for (size_t i = 0; const std::string& value : Split(cells[5], ' '))
      EXPECT_NEAR(space->vectors.Row(0)[i++], std::stod(value), 1e-5);
  }
}

}  // namespace
}  // namespace firth
