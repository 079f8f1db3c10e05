#include "lib/text/json.h"
#include "tests/e2e/shell.h"

namespace firth {
namespace {

using InputFiles = ShellTest;

TEST_F(InputFiles, CsvJsonAndJsonLinesGiveTheSameSpace) {
  std::string csv = "ID,Label,Body\n";
  std::vector<std::string> objects;
  for (const std::string& line : Split(TopicText(20'000, 1), '\n')) {
    csv += fmt::format("{},pos,\"{},\n{}\"\n", objects.size(), line, line);
    objects.push_back(fmt::format(R"({{"id": {}, "label": "pos", "body": {}}})", objects.size(),
                                  JsonString(fmt::format("{0},\n{0}", line))));
  }
  Write("a.csv", csv);
  Write("a.json", fmt::format("[{}]", fmt::join(objects, ", ")));
  Write("a.jsonl", fmt::format("{}\n", fmt::join(objects, "\n")));
  for (const char* model : {"cbow --dim 4 --epochs 1 --threads 1", "count --threads 3"}) {
    const auto trained = [&](const char* file) {
      return Output(fmt::format(
          "firth train {} --text-field body --name s --model {} >/dev/null; "
          "firth words s; firth vector s a1 --json | cut -d, -f3- | sed s/.alignment.*//",
          file, model));
    };
    const std::string expected = trained("a.jsonl");
    EXPECT_THAT(expected, AllOf(HasSubstr("a1\t"), Not(HasSubstr("pos\t"))));
    EXPECT_EQ(trained("a.csv"), expected);
    EXPECT_EQ(trained("a.json"), expected);
  }
}

TEST_F(InputFiles, ADryRunShowsDocumentsAndStoresNothing) {
  Write("a.csv", "id,label,text\n1,pos,\"Owl sees\nfox\"\n");
  const Outcome outcome = Run("firth train a.csv --dry-run; test ! -e store");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.out, "id      1\ntext    Owl sees fox\ntokens  owl sees fox\n");
  EXPECT_THAT(outcome.err, HasSubstr("took the input for CSV: 1 record"));
}

TEST_F(InputFiles, WhatWordsPrintsIsAListOfWords) {
  ImportAnimals();
  Write("list", "fox\t12\nelk\t5\n");
  EXPECT_EQ(Output("firth neighbors s owl --exclude-file list | cut -f1"), "car\n");
}

TEST_F(InputFiles, EmbedPrintsARowForEachLine) {
  ImportAnimals();
  Write("texts", "owl\n\nemu\ncar\n");
  EXPECT_EQ(Output("firth embed s --file texts"), "1\t0\n0\t0\n0\t0\n0\t-1\n");
}

TEST_F(InputFiles, ATestSetWithNothingAnsweredIsAnError) {
  ImportAnimals();
  Write("set", "emu yak 1\nyak gnu 2\n");
  EXPECT_THAT(Failure("firth eval s set"),
              HasSubstr("no question of set, which was taken for rated pairs"));
}

TEST_F(InputFiles, OneVectorFileOfAZipCanBeChosen) {
  Write("glove.1d.txt", "owl 1\n");
  Write("glove.2d.txt", "owl 1 2\n");
  EXPECT_THAT(Failure("zip -q glove.zip glove.*; firth import glove.zip --name s"),
              AllOf(HasSubstr("glove.1d.txt, glove.zip/glove.2d.txt"), HasSubstr("--include")));
  EXPECT_EQ(Output("firth import glove.zip --name s --include '*2d*'; firth vector s owl"),
            "s@1\n1\t2\n");
}

}  // namespace
}  // namespace firth
