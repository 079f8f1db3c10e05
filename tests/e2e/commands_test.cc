#include "tests/e2e/shell.h"

namespace firth {
namespace {

using Commands = ShellTest;

TEST_F(Commands, EachHasHelpWithAnExample) {
  const std::vector<std::string> names =
      Split(Output("firth --help | awk '/^  [a-z]/ && !/firth/ {print $1}'"), '\n');
  EXPECT_THAT(names, testing::IsSupersetOf({"train", "import", "export", "spaces", "serve",
                                            "similarity", "neighbors", "analogy", "vector"}));
  for (const std::string& name : names)
    EXPECT_THAT(Output(fmt::format("firth {} --help", name)),
                testing::ContainsRegex("Example:\n *firth " + name));
}

TEST_F(Commands, PrintTabSeparatedResults) {
  ImportAnimals();
  for (const auto& [command, output] :
       {std::pair{"spaces", "s\t1\t4\t2\timported\tcosine\t1\n"},
        {"similarity s owl fox", "0.800000\n"},
        {"similarity s owl fox --metric dot", "4.000000\n"},
        {"similarity s 'fox elk' owl --sets", "0.707107\n"},
        {"neighbors s@1 OWL -k 2", "fox\t0.800000\nelk\t0.600000\n"},
        {"neighbors s --vector=0,-1 -k 1", "car\t1.000000\n"},
        {"neighbors s owl --exclude fox --exclude car", "elk\t0.600000\n"},
        {"neighbors s owl --farthest -k 1", "car\t0.000000\n"},
        {"neighbors s owl --minus car^0.75 -k 1", "fox\t1.000000\n"},
        {"analogy s owl owl fox -k 1", "elk\t0.960000\n"},
        {"vector s car", "0\t-50\n"},
        {"words s --prefix e", "elk\t0\n"},
        {"rank s owl elk", "2\n"},
        {"odd-one-out s owl fox car", "car\n"},
        {"matrix s owl fox --column elk", "\telk\nowl\t0.600000\nfox\t0.960000\n"},
        {"cluster s fox car elk -k 2", "fox\t0\ncar\t1\nelk\t0\n"},
        {"export s - --format glove", "owl 1 0\nfox 4 3\nelk 3 4\ncar 0 -50\n"},
        {"precompute s", "s@1\t4\n"},
        {"verify", "s@1\tok\n"}}) {
    EXPECT_EQ(Output(fmt::format("firth {}", command)), output) << command;
  }
  EXPECT_THAT(Output("firth --store store similarity s owl fox --json"),
              HasSubstr(R"({"space":{"name":"s","version":1},"score":0.8,)"));
}

TEST_F(Commands, ErrorsNameTheirCauseAndLeaveTheStore) {
  ImportAnimals();
  Write("bad.txt", "2 2\nowl 1 0\nfox 1\n");
  for (const auto& [command, error] :
       {std::pair{"import bad.txt --name s", "bad.txt:3: expected 2 values, found 1"},
        {"train bad.txt --name s --min-count 5", "7 tokens"},
        {"train bad.txt --name s --dim -3", "--dim: expected a whole number"},
        {"train bad.txt --name s --model lsa --epochs 2", "--epochs means nothing"},
        {"train absent.txt --name s --store bad.txt/store", "cannot make the store"},
        {"neighbors s owls", "'owls' is not in s@1; close spellings: owl"},
        {"neighbors s owl -k 0", "at least 1"},
        {"neighbors s@2 owl", "no version 2"},
        {"vector s owl emu", "'emu' is not in"},
        {"export s /dev/full", "No space left"},
        {"spaces --store absent", "cannot open the store"},
        {"delete s", "--all"},
        {"fly", "no command 'fly'"}}) {
    EXPECT_THAT(Failure(fmt::format("firth {}", command)), HasSubstr(error));
  }
  EXPECT_EQ(Output("ls -A store store/s"), "store:\ns\n\nstore/s:\n1\n");
}

TEST_F(Commands, EveryPackagingOfACorpusGivesTheSameSpace) {
  Write("text", TopicText(30'000, 1));
  Output(
      "gzip -k text; bzip2 -k text; xz -k -1 text; zstd -q text; zip -q text.zip text; mkdir "
      "parts; split -l 7000 text parts/; tar czf parts.tgz --sort=name parts");
  const auto trained = [&](const std::string& source) {
    return Output(
        fmt::format("firth train {} --name s --model cbow --dim 4 --epochs 1 --threads 1 "
                    ">/dev/null; firth export s -",
                    source));
  };
  const std::string expected = trained("text");
  for (const char* source : {"text.gz", "text.bz2", "text.xz", "text.zst", "text.zip", "parts",
                             "parts.tgz", "- < <(cat text.gz)"}) {
    EXPECT_EQ(trained(source), expected) << source;
  }
  EXPECT_THAT(Failure("head -c 5000 text.xz > cut.xz; firth train cut.xz --name s"),
              HasSubstr("cut.xz: damaged or cut short"));
  for (const char* file : {"text.gz", "parts.tgz"}) {
    EXPECT_THAT(
        Failure(fmt::format(
            "{{ head -c -8 {0}; printf 1234; tail -c 4 {0}; }} | firth train - --name s", file)),
        HasSubstr("damaged or cut short"));
  }
}

TEST_F(Commands, AMisspeltWordIsComposedFromTheNgramsThatWereSeen) {
  Write("text", TopicText(3000, 1));
  Output(R"(sed -i -E 's/\ba([0-9])/apple\1/g; s/\bb([0-9])/boat\1/g' text)");
  for (const char* model : {"", "--model skipgram --subwords", "--model cbow --subwords"}) {
    Output(fmt::format("firth train text --name s --dim 16 --epochs 3 --sample 0 {}", model));
    EXPECT_EQ(
        Output("for w in Applle boatt; do firth neighbors s $w -k 5 | cut -c1-4 | uniq; done"),
        "appl\nboat\n")
        << model;
    EXPECT_THAT(Output("firth similarity s applle apple1 --json"),
                HasSubstr("MATCH_KIND_COMPOSED"));
    EXPECT_THAT(Failure("firth neighbors s яблоко"), HasSubstr("is not in"));
  }
  Output("firth train text --name s --dim 4 --epochs 1 --no-subwords");
  EXPECT_THAT(Failure("firth neighbors s applle1"), HasSubstr("close spellings: apple1"));
}

TEST_F(Commands, VersionsRollBackAndPrune) {
  for (int i = 0; i < 4; ++i) ImportAnimals();
  EXPECT_EQ(Output("firth rollback s@1; firth prune s --keep 1; firth spaces | cut -f2,7"),
            "s@1\ns@2\ns@3\n1\t1,4\n");
  EXPECT_EQ(Output("firth delete s --all; firth spaces"), "s@1\ns@4\n");
}

TEST_F(Commands, ASparseWordShowsItsContextsByName) {
  Write("counts.csv", "word,room,party,pie\ncat,1,3,0\nowl,2,0,5\n");
  EXPECT_EQ(Output("firth train --counts counts.csv --name s --model count; firth vector s cat; "
                   "firth vector s cat -k 0"),
            "s@1\nparty\t3.000000\nroom\t1.000000\n1\t3\t0\n");
}

TEST_F(Commands, EvalReportsWhatItSkipped) {
  Write("vectors", "a 1 0 0\nb 0 1 0\nc 0 0 1\nGood -1 1 1\nflip 1 -1 1\nB 0 1 0.9\n");
  Write("analogies", ": one\nA b c good\na b c unknown\n");
  Write("choices", "a flip b c good\na b c good good\n");
  const std::string table = Output(
      "firth import vectors --name s >/dev/null; firth eval s,s@1 analogies choices "
      "--most-frequent 100");
  EXPECT_THAT(
      table, HasSubstr("analogies\t3cosadd\t2\t100\t1.0000\t0.5000\t1\t1\t1.0000\t0.5000\t1\t1\n"));
  EXPECT_THAT(table, HasSubstr("analogies: one\t3cosmul\t2\t100\t1.0000"));
  // The second question is a tie, which is not right.
  EXPECT_THAT(table, HasSubstr("choices\taccuracy\t2\t100\t0.5000"));
}

TEST_F(Commands, APlotKeepsWordsAsText) {
  Write("vectors", "<script> 1 0\na&b 0 1\nc 1 1\n");
  EXPECT_THAT(Output("firth import vectors --name s; firth plot s -o map.svg; cat map.svg"),
              AllOf(HasSubstr(">&lt;script&gt;</text>"), HasSubstr(">a&amp;b</text>"),
                    Not(HasSubstr("<script"))));
}

}  // namespace
}  // namespace firth
