#include <unistd.h>

#include <csignal>

#include "lib/formats/import.h"
#include "tests/e2e/shell.h"

namespace firth {
namespace {

class LongRuns : public ShellTest {
 protected:
  LongRuns() { Write("text", TopicText(60'000, 1)); }

  // Signals the command once it has got as far as `message`.
  Outcome Interrupt(const std::string& command, const std::string& message, int signal) const {
    Process run(folder_, "exec " + command);
    EXPECT_TRUE(Eventually([&] { return run.ErrorsSoFar().find(message) != std::string::npos; }));
    run.Signal(signal);
    return run.Wait();
  }

  double AccuracyOf(const std::string& space) {
    Output(fmt::format("firth export {} vectors", space));
    return TopicAccuracy(Ok(ImportVectors(folder_ / "vectors", reporter_)));
  }
};

TEST_F(LongRuns, AnInterruptedRunResumesToTheSameVectors) {
  for (const auto& [model, signal] :
       {std::pair{"skipgram --sample 0 --epochs 4 --dim 8", SIGTERM},
        {"cbow --sample 0 --epochs 4 --checkpoint-every 0.02", SIGKILL},
        {"blend --sample 0 --epochs 3 --dim 8", SIGTERM},
        {"glove --epochs 4000", SIGINT}}) {
    const std::string train = fmt::format("firth train text --threads 1 --model {} --name ", model);
    const Outcome stopped = Interrupt(train + "s", "epoch 2 of", signal);
    EXPECT_EQ(stopped.out, "");
    EXPECT_NE(stopped.code, 0);
    EXPECT_THAT(Output(train + "s 2>&1"), HasSubstr("resuming from a checkpoint"));
    Output(train + "whole");
    EXPECT_EQ(Output("firth export s -"), Output("firth export whole -")) << model;
    EXPECT_EQ(Output("ls -A store"), "s\nwhole\n");
  }
}

TEST_F(LongRuns, AnotherCorpusOrOptionNeverResumesNorSpoilsACheckpoint) {
  const std::string train = "firth train text --name s --model cbow --sample 0 --epochs 6 --dim 8";
  EXPECT_THAT(Interrupt(train, "epoch 1 of", SIGTERM).err,
              HasSubstr("run the same command to resume"));
  for (const char* other : {" --window 2", " <(echo a1 a2)"}) {
    EXPECT_THAT(Output(train + other + " 2>&1"),
                AllOf(HasSubstr("starts afresh"), Not(HasSubstr("resuming"))));
  }
  EXPECT_THAT(Output(train + " 2>&1"), HasSubstr("resuming"));
}

TEST_F(LongRuns, TheCheckpointOfAFirstRunCanBePruned) {
  Interrupt("firth train text --name s --model cbow --sample 0 --epochs 600", "epoch 1 of",
            SIGTERM);
  EXPECT_EQ(Output("ls -A store"), ".checkpoints\n");
  EXPECT_EQ(Output("firth prune s --keep 1 --checkpoints; ls -A store"), "");
  EXPECT_THAT(Failure("firth prune s --checkpoints"), HasSubstr("no space 's'"));
}

TEST_F(LongRuns, PrunedTrainingStateChangesNoAnswer) {
  Output(
      "head -300 text > few; for i in 1 2 3; do firth train few --name s --dim 8 --epochs 1; done");
  const std::string questions = "firth export s@2 -; firth vector s@2 thee; firth verify s@2";
  const std::string answers = Output(questions);
  const std::string prune = "firth prune s --keep 2 --keep-training 1";
  EXPECT_EQ(Output(prune + " --dry-run"), "s@1\ns@2\ttraining state\n");
  EXPECT_EQ(Output(prune), "s@1\ns@2\ttraining state\n");
  EXPECT_EQ(Output(prune), "");
  EXPECT_EQ(Output(questions), answers);
  EXPECT_THAT(Failure("firth train few --from s@2 --name t"),
              HasSubstr("training state was pruned"));
  EXPECT_EQ(Output("firth train few --from s --name t"), "t@1\n");
  EXPECT_EQ(Output("firth prune s --keep-training 0"), "s@3\ttraining state\n");
}

TEST_F(LongRuns, FurtherTrainingKeepsOldWordsAndPlacesNewOnes) {
  Output(R"(firth train text --name s --model skipgram --sample 0 --dim 16 --epochs 1
            grep -m 1500 'a[0-9]' text | sed 's/a3/a99/g' > more; firth train more --from s --name s)");
  EXPECT_EQ(Output("firth spaces | cut -f1-4; firth neighbors s a99 -k 12 --exclude the --exclude "
                   "of | cut -c1 | uniq"),
            "s\t2\t51\t16\na\n");
  EXPECT_EQ(Output("firth vector s d1"), Output("firth vector s@1 d1"));
  EXPECT_THAT(Output("firth diff s -k 14 --top 50 2>&1"),
              AllOf(HasSubstr("s@1 to s@2: 1 words added and 0 removed"),
                    HasSubstr("\nadded: a99\n"), Not(HasSubstr("\na1\t"))));
  EXPECT_EQ(Output("firth diff s@2 s@2"), "");
  EXPECT_THAT(Failure("firth train more --from s --name s --dim 8"),
              HasSubstr("--dim cannot change"));
}

class AcrossRanks : public LongRuns {
 protected:
  void SetUp() override {
    const bool built = fs::exists(fs::path(FIRTH_EXECUTABLE).replace_filename("firth_mpi.so"));
    if (!built || Run("command -v mpirun").code != 0) GTEST_SKIP() << "MPI is not installed";
  }

  // Open MPI 5 refuses to be held to loopback, and needs no network on one machine.
  const std::string train_ = fmt::format(
      "env ASAN_OPTIONS=detect_leaks=0 mpirun -n 3 --oversubscribe --mca btl self,vader "
      "$(mpirun --version | grep -q ' 4[.]' && echo --mca oob_tcp_if_include lo) {} "
      "firth train text --name s --sample 0 --dim 16 --threads 1",
      geteuid() == 0 ? "--allow-run-as-root" : "");
};

TEST_F(AcrossRanks, OneSpaceIsPublishedFromEveryShare) {
  EXPECT_EQ(Output(train_ + " --epochs 1"), "s@1\n");
  EXPECT_EQ(AccuracyOf("s"), 1);
  EXPECT_EQ(Output(train_ + " --epochs 1 --model skipgram"), "s@2\n");
  EXPECT_EQ(AccuracyOf("s"), 1);
  EXPECT_EQ(Output("firth words s"),
            Output("firth train text --name alone --model count >/dev/null; firth words alone"));
}

TEST_F(AcrossRanks, AKilledRankPublishesNothingAndTheRunResumes) {
  const std::string train = train_ + " --model cbow --epochs 12 --checkpoint-every 0.02";
  Process run(folder_, "echo $$ > launcher; exec " + train);
  ASSERT_TRUE(
      Eventually([&] { return run.ErrorsSoFar().find("epoch 3 of") != std::string::npos; }));
  Output("kill -9 $(pgrep -nP $(cat launcher))");
  EXPECT_NE(run.Wait().code, 0);
  EXPECT_EQ(Output("firth spaces"), "");
  EXPECT_THAT(Output(train + " 2>&1"),
              AllOf(HasSubstr("resuming from a checkpoint"), HasSubstr("s@1")));
  EXPECT_EQ(AccuracyOf("s"), 1);
}

using Releases = ShellTest;

// tests/fixtures/README.md says how the stores were made. No later change may edit them.
TEST_F(Releases, AStoreOfEveryFormatOpensWhole) {
  for (const char* name : {"format-1", "format-1-blend", "format-2"}) {
    const fs::path fixture = fs::path(FIRTH_SOURCE) / "tests/fixtures" / name;
    EXPECT_EQ(Output(fmt::format("rm -rf store; cp -r {0}/store .; bash -e {0}/questions",
                                 fixture.string())),
              ReadFile(fixture / "answers"));
  }
}

TEST_F(Releases, TheManualAndTheCompletionsCoverTheFlags) {
  EXPECT_THAT(Output("firth manual man"),
              AllOf(HasSubstr(".SS neighbors"), HasSubstr("\\-\\-min\\-count")));
  for (const auto& [line, offers] : {std::pair{"nei", "neighbors\n"},
                                     {"train --min", "--min-count --min-ngram\n"},
                                     {"train --model s", "search skipgram svd\n"}}) {
    EXPECT_EQ(
        Output(fmt::format(
            "source <(firth manual bash); COMP_WORDS=(firth {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} "
            "- 1)); set +e; _firth_complete; echo ${{COMPREPLY[@]}}",
            line)),
        offers);
  }
}

}  // namespace
}  // namespace firth
