// Retraining on a schedule: what is served, what is held back, and what stays comparable.
#include "tests/e2e/shell.h"

namespace firth {
namespace {

class Retraining : public ShellTest {
 protected:
  void SetUp() override {
    Write("text", TopicText(2000, 1));
    Output(Train("text"));
  }

  static std::string Train(const std::string& arguments) {
    return "firth train --name s --model skipgram --sample 0 --dim 16 --epochs 2 --threads 1 " +
           arguments;
  }
  std::string States() const {
    return Output("firth spaces s --versions | tail -n+2 | cut -f2 | xargs");
  }

  // The cosine of a text's vectors in two versions.
  double Cosine(const std::string& older, const std::string& newer, const std::string& text) const {
    const auto embed = [&](const std::string& space) {
      std::istringstream line(Output(fmt::format("firth embed {} '{}'", space, text)));
      return std::vector<float>(std::istream_iterator<float>(line), {});
    };
    return PlainScore(embed(older), embed(newer), v1::METRIC_COSINE);
  }
};

TEST_F(Retraining, VectorsStayComparable) {
  EXPECT_THAT(Run(Train("text --seed 2")).err, HasSubstr("comparable with those of s@1"));
  Output(Train("text --seed 3"));
  EXPECT_GT(Cosine("s@1", "s@3", "a1 b2"), 0.95);
  EXPECT_THAT(Output("firth embed s a1 --json"),
              HasSubstr(R"("alignment":{"since":1,"previous":2,)"));
  // Further training goes on from the coordinates of the training state.
  Output("grep -m 300 a1 text >more; firth train more --from s --name s");
  EXPECT_GT(Cosine("s@1", "s@4", "a1 b2"), 0.95);
  EXPECT_THAT(Run(Train("text --seed 4 --no-align")).err,
              HasSubstr("cannot be compared with those of s@4"));
  EXPECT_THAT(Output("firth vector s a1 --json"), HasSubstr(R"("alignment":{"since":5,)"));
}

TEST_F(Retraining, ARotatedLsaSpaceFindsTheSameDocuments) {
  Write("other", TopicText(2000, 2));
  const std::string lsa = " --model lsa --dim 6 --singular-exponent 0.5";
  Output("firth train other --name turned" + lsa + "; firth train text --name turned" + lsa +
         "; firth train text --name plain" + lsa);
  EXPECT_NE(Output("firth vector turned a1"), Output("firth vector plain a1"));
  const std::string search = " 'a1 b2 b3' | cut -f2 | cut -c1-5";
  EXPECT_EQ(Output("firth search turned" + search), Output("firth search plain" + search));
}

TEST_F(Retraining, ImportedVectorsKeepTheirValues) {
  Output("firth export s first; firth import first --name t; " + Train("text --seed 2 --no-align") +
         "; firth export s second");
  EXPECT_THAT(Run("firth import second --name t").err, HasSubstr("cannot be compared"));
  EXPECT_EQ(Output("firth export t -"), ReadFile(folder_ / "second"));
}

TEST_F(Retraining, ACorpusThatWasCutShortIsHeldBack) {
  const Outcome held = Run("head -300 text >short; " + Train("short"));
  EXPECT_EQ(held.code, 1);
  EXPECT_THAT(held.err, HasSubstr("s@2 is staged, not served: it has 300 documents"));
  EXPECT_THAT(Run("sed 's/[a-d][0-9]*/x/g' text >few; " + Train("few")).err,
              HasSubstr("it has 3 words, where the current version has 50"));
  EXPECT_EQ(Output("firth words s@3 | wc -l; firth words s | wc -l"), "3\n50\n");
  EXPECT_EQ(Output(Train("short --force")), "s@4\n");
  EXPECT_EQ(States(), "served staged staged current\n");
}

TEST_F(Retraining, AServerWaitsForThePromotion) {
  Process server(folder_, "exec firth serve --listen :0 --poll 0.01");
  const std::string served = "firth spaces s --server " + server.Listening() + " | cut -f2";
  EXPECT_EQ(Output(Train("text --stage")), "s@2\n");
  EXPECT_EQ(Output("firth similarity s@2 a1 a1 --server " + server.Listening()), "1.000000\n");
  EXPECT_EQ(Output(served), "1\n");
  EXPECT_EQ(Output("firth promote s"), "s@2\n");
  EXPECT_TRUE(Eventually([&] { return Output(served) == "2\n"; }));
}

TEST_F(Retraining, ChecksDecideThePromotion) {
  Write("ratings", "a1 a2 9\nb1 b2 9\nc1 c2 9\na1 b1 1\nb2 c2 1\nc1 a2 1\n");
  EXPECT_THAT(Failure(Train("text --check nothing")), HasSubstr("nothing"));
  EXPECT_EQ(Output(Train("text --seed 2 --check ratings --tolerate 0.05")), "s@2\n");
  const Outcome failed = Run("sed 's/\\ba1\\b/X/g; s/\\bb2\\b/a1/g; s/X/b2/g' text >mixed; " +
                             Train("mixed --check ratings"));
  EXPECT_EQ(failed.code, 1);
  EXPECT_THAT(failed.err, HasSubstr("s@3 is staged, not served: spearman of ratings is"));
  EXPECT_THAT(Failure("firth promote s@3 --check ratings"), HasSubstr("s@3 is not promoted"));
  EXPECT_EQ(States(), "served current staged\n");
  // "the" and "of" lie between the topics, where they have no steady neighbours.
  const std::string moved = " | cut -f1 | grep '[0-9]' | sort | xargs";
  EXPECT_EQ(Output("firth diff s@3" + moved), "a1 b2\n");
  EXPECT_EQ(Run("firth diff s" + moved).out, "\n");
}

TEST_F(Retraining, ARollbackPassesOverARejectedVersion) {
  Output(Train("text") + ";" + Train("text") + "; firth rollback s;" + Train("text"));
  EXPECT_THAT(Run("firth diff s").err, HasSubstr("s@2 to s@4"));
  EXPECT_EQ(Output("firth rollback s"), "s@2\n");
  EXPECT_EQ(States(), "served current rejected rejected\n");
}

TEST_F(Retraining, PruningSparesProtectedVersionsAndARollbacksTarget) {
  for (const char* flags : {"", "", "", "--stage", "--stage", "--stage"})
    Output(Train("text ") + flags);
  EXPECT_EQ(Output("firth protect s@1; firth prune s --keep 2"), "s@1\ns@2\ns@5\n");
  EXPECT_EQ(States(), "served,protected served current staged staged\n");
  EXPECT_THAT(Failure("firth delete s@1"), HasSubstr("is protected"));
  EXPECT_EQ(Output("firth protect s@1 --off; firth delete s@1"), "s@1\ns@1\n");
}

TEST_F(Retraining, TheListOfSpacesHasAHeaderThatProgramsDoNotSee) {
  const Outcome listed = Run("firth spaces");
  EXPECT_EQ(listed.out, "s\t1\t50\t16\tskipgram\tcosine\t1\n");
  EXPECT_THAT(listed.err, testing::StartsWith("name\tversion\t"));
  EXPECT_THAT(Output("firth spaces --versions"),
              testing::ContainsRegex(
                  "\ns@1\tcurrent\t20[-0-9]+T[:0-9]+Z\t[.0-9]+\tskipgram\t50\t0\ttext\t-\n"));
}

TEST_F(Retraining, ARunThatCouldLearnNothingIsRefused) {
  Output("tr ' ' '\\n' <text >column; echo 'a1 a2' >>column; printf 'owl fox owl fox\\n' >tiny");
  for (const char* model : {"blend", "skipgram", "glove", "ppmi"}) {
    EXPECT_THAT(Failure(fmt::format("firth train column --name t --model {}", model)),
                HasSubstr("one word to a line"));
  }
  EXPECT_THAT(Failure("firth train tiny --name t --model cbow --min-count 1 --sample 1e-12"),
              HasSubstr("still random"));
}

TEST_F(Retraining, ASearchSpacesDifferenceListsQueries) {
  Write("docs", R"({"id": 1, "text": "a red shoe"}
                   {"id": 2, "text": "a blue kettle"}
                   {"id": 3, "text": "a green hat"})");
  Write("more", R"({"id": 4, "text": "a steel kettle"})");
  Write("queries", "kettle\n");
  Output("firth train docs --name shop --model search --epochs 1; firth update shop more");
  EXPECT_THAT(Output("firth diff shop --queries queries -k 2"),
              testing::MatchesRegex("query: kettle\t0\\.[0-9]+\t[13]?\t4\n"));
}

}  // namespace
}  // namespace firth
