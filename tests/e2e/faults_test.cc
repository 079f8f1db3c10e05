#include "tests/e2e/shell.h"

namespace firth {
namespace {

std::string WithFaults(const std::string& settings) {
  return fmt::format("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD={} {} ", FIRTH_FAULT_SHIM,
                     settings);
}

class Faults : public ShellTest {
 protected:
  // Publishes with a fault at each step in turn, until there are no more steps.
  void FailEachStep(const std::string& mode, int expected_code) {
    ImportAnimals();
    Write("next.txt", "2 2\nowl 5 6\nfox 7 8\n");
    const std::string old_vectors = ReadFile(folder_ / "animals.txt");
    int step = 1;
    for (;; ++step) {
      const Outcome outcome = Run(WithFaults(fmt::format("FAULT_AT={} {}", step, mode)) +
                                  "firth import next.txt --name s");
      ASSERT_THAT(
          Output("firth verify >/dev/null; firth export s@1 -; firth export s -"),
          testing::AnyOf(old_vectors + old_vectors, old_vectors + ReadFile(folder_ / "next.txt")));
      if (outcome.code == 0) break;
      ASSERT_EQ(outcome.code, expected_code) << "step " << step << ": " << outcome.err;
    }
    EXPECT_GT(step, 10);
    EXPECT_EQ(Output("ls -A store"), "s\n");
  }
};

TEST_F(Faults, AKillAtAnyStepOfPublishingHarmsNothing) { FailEachStep("", 137); }

TEST_F(Faults, ADiskThatFillsAtAnyStepIsAnError) { FailEachStep("FAULT_FULL=1", 1); }

TEST_F(Faults, ADiskThatFillsDuringTrainingIsAnError) {
  ImportAnimals();
  Write("text", TopicText(5000, 1));
  EXPECT_THAT(Failure("ulimit -f 64; firth train text --name s"), HasSubstr("cannot write"));
  EXPECT_EQ(Output("firth verify"), "s@1\tok\n");
}

TEST_F(Faults, PublishersOfOneNameEachGetAWholeVersion) {
  Output(
      "for i in 1 2 3 4 5 6; do echo \"owl $i 0\" | firth import - --name s > got$i & done; wait");
  EXPECT_EQ(Output("for i in 1 2 3 4 5 6; do firth vector $(cat got$i) owl | cut -f1; done"),
            "1\n2\n3\n4\n5\n6\n");
  EXPECT_EQ(Output("firth spaces | cut -f7"), "1,2,3,4,5,6\n");
}

TEST_F(Faults, PublishersWhoseLocksDoNotMeetBothPublish) {
  Write("first.txt", "owl 1 0\n");
  // The first stops at one step after another while the second publishes, until it has no more.
  for (int step = 1, stopped = 1; stopped == 1; step += 5) {
    const std::vector<std::string> lines =
        Split(Output(fmt::format(
                  R"(rm -rf store; {}firth import first.txt --name s > first &
           while grep -qs '^State:.[RSD]' /proc/$!/status; do sleep 0.01; done
           grep -cs '^State:.T' /proc/$!/status || true; echo
           echo owl 2 0 | {}firth import - --name s > second
           kill -CONT $! 2>/dev/null || true; wait $!
           echo $(for got in first second; do firth vector $(cat $got) owl | cut -f1; done))",
                  WithFaults(fmt::format("FAULT_NO_LOCKS=1 FAULT_STOP=1 FAULT_AT={}", step)),
                  WithFaults("FAULT_NO_LOCKS=1"))),
              '\n');
    ASSERT_THAT(lines, testing::Contains("1 2")) << "step " << step;
    stopped = lines[0] == "1";
    ASSERT_TRUE(stopped || step > 10);
  }
}

TEST_F(Faults, AKillDuringACheckpointsSaveLeavesNothingBehind) {
  Write("text", TopicText(300, 1));
  const std::string train =
      "firth train text --name s --model cbow --sample 0 --dim 8 --epochs 1 --threads 1 ";
  int interrupted_saves = 0;
  for (int step = 1; interrupted_saves < 3; step += 2) {
    Output("rm -rf store");
    ASSERT_EQ(
        Run(WithFaults(fmt::format("FAULT_AT={}", step)) + train + "--checkpoint-every 0").code,
        137);
    interrupted_saves += Run("ls -d store/.checkpoints/s/.staging-*").code == 0;
    EXPECT_THAT(Output(train + "2>&1"), Not(HasSubstr("another corpus")));
    EXPECT_EQ(Output("ls -A store"), "s\n");
  }
}

TEST_F(Faults, TrainingWithTooLittleAddressSpaceSaysSoBeforeTheWork) {
  if (Run("ulimit -v 4000000; firth --version").code != 0) GTEST_SKIP() << "a sanitizer needs more";
  Write("text", TopicText(300, 1));
  // Down from a limit that is enough to the first that is not.
  Outcome outcome{};
  for (int megabytes = 1200; outcome.code == 0; megabytes -= 40) {
    outcome =
        Run(fmt::format("ulimit -v {}000; OMP_NUM_THREADS=2 timeout 60 firth train text --name s "
                        "--epochs 1 --threads 2",
                        megabytes));
  }
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("out of memory"), Not(HasSubstr("epoch 1 of"))));
}

TEST_F(Faults, ACommandReadsOnlyWhatItNeedsAndChecksThat) {
  // A row fills a checked page.
  Output(R"(for word in owl:1 fox:2 elk:3; do echo ${word%:*} $(yes ${word#*:} | head -4096); done |
            firth import - --name s
            LC_ALL=C sed -i 's/\x00\x00\x40\x40\x00\x00\x40\x40/damaged!/' $(ls -S store/s/1/*.sst | head -1))");
  EXPECT_EQ(Output("firth similarity s owl fox"), "1.000000\n");
  EXPECT_THAT(Failure("firth similarity s owl elk"), HasSubstr("damaged"));
  EXPECT_THAT(Failure("firth export s out"), HasSubstr("damaged"));
}

TEST_F(Faults, VerifyFindsDamageAndQueriesRefuseIt) {
  ImportAnimals();
  ImportAnimals();
  Output("LC_ALL=C sed -i s/owl/elk/ store/s/2/*.sst");
  const Outcome outcome = Run("firth verify");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("s@1\tok\n"), HasSubstr("s@2\tstore/s/2 is damaged")));
  EXPECT_THAT(Failure("firth neighbors s owl"), HasSubstr("damaged"));
}

}  // namespace
}  // namespace firth
