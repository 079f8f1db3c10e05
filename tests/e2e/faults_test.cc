#include "tests/e2e/shell.h"

namespace firth {
namespace {

class Faults : public ShellTest {
 protected:
  // Publishes with a fault at each step in turn, until there are no more steps.
  void FailEachStep(const std::string& mode, int expected_code) {
    ImportAnimals();
    Write("next.txt", "2 2\nowl 5 6\nfox 7 8\n");
    const std::string old_vectors = ReadFile(folder_ / "animals.txt");
    int step = 1;
    for (;; ++step) {
      const Outcome outcome =
          Run(fmt::format("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD={} FAULT_AT={} {} "
                          "firth import next.txt --name s",
                          FIRTH_FAULT_SHIM, step, mode));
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
