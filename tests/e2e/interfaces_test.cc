#include "tests/e2e/shell.h"

namespace firth {
namespace {

using Interfaces = ShellTest;

TEST_F(Interfaces, HttpMapsErrorsAndKeepsToLoopbackNames) {
  ImportAnimals();
  Process server(folder_, "exec firth serve --listen :0 --http :0");
  const auto curl = [&](const std::string& rest) {
    return Output("curl -s -w ' %{http_code}' " + server.Listening("http") + rest);
  };
  EXPECT_THAT(curl(R"(/v1/similarity -d '{"space": "s", "a": "owl", "b": "fox"}')"),
              testing::ContainsRegex(R"("score":0.8,.* 200$)"));
  EXPECT_THAT(curl("/v1/ListSpaces"), HasSubstr(R"("name":"s")"));
  for (const auto& [rest, error] :
       {std::pair{R"(/v1/Neighbors -d '{"space": "s", "word": "emu"}')", "'emu' is not in.* 404"},
        {R"(/v1/Neighbors -d '{"space": "s", "wrod": "owl"}')", "wrod.* 400"},
        {"/v1/Neighbors -d '{'", "in JSON.* 400"},
        {"/v1/Neighbors --data-binary @<(head -c 34000000 /dev/zero)", "over the limit.* 400"},
        {"/v1/Fly -d '{}'", "no call 'Fly'.* 404"},
        {"/v1/ListSpaces -H 'Host: attacker.example'", "only to localhost.* 403"}}) {
    EXPECT_THAT(curl(rest), testing::ContainsRegex(error));
  }
}

TEST_F(Interfaces, Word2vecKeepsTheOriginalsConventions) {
  Write("text", TopicText(3000, 1) + "Rare, Rare, Rare, Rare, Rare, na\xEFve\r\n");
  EXPECT_EQ(Output("firth word2vec -train text -output out -save-vocab vocab -debug 0 2>&1; head "
                   "-1 out vocab -q; tail -1 vocab"),
            "52 100\n</s> 3001\nRare, 5\n");
  EXPECT_EQ(Output("head -9 vocab > few; firth word2vec -train text -output out -read-vocab few "
                   "-size 3 -hs 1 -binary 1; head -1 out"),
            "9 3\n");
  const std::string classes =
      "firth word2vec -train text -output out -cbow 0 -sample 0 -hs 1 -negative 0 -classes 6 "
      "-min-count 9 -iter 2 -threads 1";
  // No class mixes two topics.
  EXPECT_EQ(Output(classes + "; grep '^[a-d][0-9]' out | sed 's/[0-9]* / /' | sort -u | cut -d' ' "
                             "-f2 | sort | uniq -d"),
            "");
  EXPECT_THAT(Failure("firth word2vec -train text -output absent/out"),
              HasSubstr("cannot write in"));
  EXPECT_THAT(Failure("firth word2vec -train text -output out -sizee 3"), HasSubstr("-sizee"));
}

}  // namespace
}  // namespace firth
