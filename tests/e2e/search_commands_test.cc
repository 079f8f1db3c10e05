// Training, searching, updating and exporting a search space from the command line.
#include <csignal>

#include "tests/e2e/shell.h"

namespace firth {
namespace {

class SearchCommands : public ShellTest {
 protected:
  void SetUp() override {
    Write("shop.csv",
          "sku,Title,Description,brand,price\n"
          "a1,Red running shoes,Light shoes for the road,\"Smith, Jones and Co\",80\n"
          "a2,Trail shoes,Shoes for running in the hills,Bolt,120\n"
          "a3,Electric kettle,Boils water in a minute,Acme,25\n");
    Output(kTrain + " --epochs 1");
  }

  std::string Ids(const std::string& arguments) const {
    return Output("firth search shop " + arguments + " | cut -f1 | sort | xargs");
  }

  const std::string kTrain =
      "firth train shop.csv --name shop --model search --dim 16 --id-field sku "
      "--text-field title,description --keep-field brand,price";
};

TEST_F(SearchCommands, PrintIdsScoresAndKeptFields) {
  EXPECT_EQ(Output("firth search shop kettle -k 1 --snippets | cut -f1,3-"),
            "a3\tAcme\t25\tBoils water in a minute\n");
  EXPECT_THAT(Run("firth search shop ketle").err, HasSubstr("searching for kettle"));
  EXPECT_EQ(Output("printf 'kettle\\nhills\\n' >q; firth search shop --file q -k 1 | cut -f1,2"),
            "1\ta3\n2\ta2\n");
  EXPECT_EQ(Output("firth export shop d.txt --documents; cut -d' ' -f1 d.txt | xargs"),
            "3 a1 a2 a3\n");
  EXPECT_THAT(Failure("firth train shop.csv --name other --keep-field brand"),
              HasSubstr("--keep-field needs --model search"));
}

TEST_F(SearchCommands, Conditions) {
  const std::string query = "'shoes kettle' --where ";
  EXPECT_EQ(Ids(query + "'price<100'"), "a1 a3\n");
  EXPECT_EQ(Ids(query + "'price >= 80 AND price <= 80'"), "a1\n");
  EXPECT_EQ(Ids(query + "brand=Bolt"), "a2\n");
  EXPECT_EQ(Ids(query + "\"brand in (Acme, 'Smith, Jones and Co')\" --where 'price>25'"), "a1\n");
  for (const char* wrong : {"price", "'price!=3'", "'=3'", "'price<'"})
    EXPECT_THAT(Failure("firth search shop " + query + wrong), HasSubstr("is not a condition"));
}

TEST_F(SearchCommands, AnUpdateSharesTheFilesThatItLeaves) {
  Write("new.jsonl", R"({"sku": "a4", "title": "Walrus costume", "price": 9})");
  EXPECT_EQ(Output("firth update shop new.jsonl"), "shop@2\n");
  EXPECT_EQ(Ids("walrus --where 'price<10'"), "a4\n");
  EXPECT_NE(Output("find store/shop/2 -links 2 -type f"), "");
  EXPECT_EQ(Output("firth update shop new.jsonl"), "shop@2\n");
  EXPECT_EQ(Output("printf 'a3\\nnone\\n' >gone; firth update shop --delete gone --keep 1"),
            "shop@3\n");
  EXPECT_EQ(Ids("kettle --mode keywords"), "\n");
  EXPECT_EQ(Output("firth search shop@1 kettle -k 1 | cut -f1"), "a3\n");
  EXPECT_THAT(Failure("firth search shop@2 kettle"), HasSubstr("no version 2"));
  Output("firth verify");
}

TEST_F(SearchCommands, AnUpdateThatWouldLoseTextIsRefused) {
  Write("prices.csv", "sku,title,price\na2,Trail shoes,90\na1,,70\n");
  EXPECT_THAT(Failure("firth update shop prices.csv"), HasSubstr("replaces a whole document"));
  Write("unnamed.jsonl", R"({"title": "Walrus costume"})");
  EXPECT_THAT(Failure("firth update shop unnamed.jsonl"), HasSubstr("id"));
}

TEST_F(SearchCommands, UpdatesAtOnceAreAllKept) {
  Output(R"(for i in 1 2 3 4; do
              echo "{\"sku\": \"n$i\", \"title\": \"walrus $i\"}" >$i.jsonl
              firth update shop $i.jsonl &
            done; wait)");
  EXPECT_EQ(Ids("walrus"), "n1 n2 n3 n4\n");
}

TEST_F(SearchCommands, AStoppedRunResumesToTheSameVectors) {
  const std::string train = kTrain + " --epochs 40 --threads 1";
  Process stopped(folder_, "exec " + train);
  ASSERT_TRUE(
      Eventually([&] { return stopped.ErrorsSoFar().find("epoch 1 ") != std::string::npos; }));
  stopped.Signal(SIGINT);
  EXPECT_THAT(stopped.Wait().err, HasSubstr("stopped at a checkpoint"));
  EXPECT_THAT(Run(train).err, HasSubstr("resuming"));
  Output(train);
  EXPECT_EQ(Output("firth export shop@2 -"), Output("firth export shop@3 -"));
}

}  // namespace
}  // namespace firth
