#include "tests/e2e/shell.h"

namespace firth {
namespace {

class IndexCommands : public ShellTest {
 protected:
  IndexCommands() {
    const Space space = RandomSpace(1000, 8, 1);
    std::string text;
    for (WordId word = 0; word < 1000; ++word)
      text += fmt::format("w{} {}\n", word, fmt::join(space.vectors.Row(word), " "));
    Write("vectors.txt", text);
  }

  bool IsApproximate(const std::string& space, const std::string& flags = "") const {
    const std::string answer =
        Output(fmt::format("firth analogy {} w1 w2 w3 --recall 0.9 --json {}", space, flags));
    return testing::Value(answer, testing::ContainsRegex("\"approximate\": ?true"));
  }
};

TEST_F(IndexCommands, AServersFirstAnswerComesFromTheStoredIndex) {
  Output("firth import vectors.txt --name s --index IVF16,SQ8");
  EXPECT_THAT(Output("firth spaces s --json"), HasSubstr("IVF16,SQ8"));
  const Process server(folder_, "exec firth serve --listen :0");
  EXPECT_TRUE(IsApproximate("s", "--server " + server.Listening()));
}

TEST_F(IndexCommands, AnIndexIsAddedAndRemovedByNewVersions) {
  Output("firth import vectors.txt --name s");
  EXPECT_EQ(Output("firth index s HNSW8; firth index s none"), "s@2\ns@3\n");
  EXPECT_FALSE(IsApproximate("s@1"));
  EXPECT_TRUE(IsApproximate("s@2"));
  EXPECT_FALSE(IsApproximate("s@3"));
  EXPECT_EQ(Output("firth export s@2 -"), Output("firth export s@1 -"));
  EXPECT_THAT(Failure("firth index s@1"), HasSubstr("only the current version"));
  EXPECT_THAT(Run("firth index s").err, HasSubstr("need no graph"));
}

TEST_F(IndexCommands, ADamagedIndexIsReportedAndNeverRead) {
  // FAISS starts an IVF of flat lists with "IwFl".
  Output(
      "firth import vectors.txt --name s --index IVF16,Flat; file=$(grep -l IwFl store/s/1/*);"
      "chmod u+w $file; printf damage | dd of=$file bs=1 seek=20000 conv=notrunc");
  EXPECT_THAT(Failure("firth analogy s w1 w2 w3 --recall 0.9"), HasSubstr("damaged"));
  EXPECT_NE(Run("firth verify").code, 0);
}

TEST_F(IndexCommands, ABadIndexIsRefusedBeforeTheInputIsRead) {
  EXPECT_THAT(Failure("firth import absent --name s --index IVF16,Flta"), HasSubstr("IVF16,Flta"));
  EXPECT_THAT(Failure("firth train absent --name s --index IVF16,Flta"), HasSubstr("IVF16,Flta"));
  EXPECT_THAT(Failure("firth train absent --name s --dim 20 --index PCA64,Flat"),
              HasSubstr("64 dimensions of 20"));
  EXPECT_THAT(Failure("firth train absent --name s --model ppmi --index graph"),
              HasSubstr("sparse"));
}

TEST_F(IndexCommands, TooFewWordsForAnIndexStopAnImportButLoseNoTraining) {
  EXPECT_THAT(Failure("firth import vectors.txt --name s --index IVF4096,Flat"),
              HasSubstr("of 1000 vectors"));
  Write("text", TopicText(500, 1));
  const Outcome trained =
      Run("firth train text --name s --model cbow --dim 8 --index IVF4096,Flat");
  EXPECT_EQ(trained.out, "s@1\n");
  EXPECT_THAT(trained.err, HasSubstr("publishing without it"));
  EXPECT_THAT(Output("firth spaces s --json"), Not(HasSubstr("IVF")));
}

}  // namespace
}  // namespace firth
