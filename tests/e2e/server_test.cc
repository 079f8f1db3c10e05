#include <csignal>
#include <thread>

#include "firth/client.h"
#include "tests/e2e/served.h"

namespace firth {
namespace {

using Server = ServedTest;

TEST_F(Server, AnswersAboutACorpusTrainedWhileItRuns) {
  Process server(folder_, "exec firth serve --listen :0 --metrics :0");
  EXPECT_THAT(server.Listening(), testing::StartsWith("127.0.0.1:"));
  Write("text", TopicText(2000, 1));
  Output("firth train text --name topics --sample 0");
  const std::string neighbors =
      Output("firth neighbors topics 'B3!' -k 5 --server " + server.Listening());
  EXPECT_THAT(neighbors, testing::MatchesRegex("(b[0-9]+\t[0-9.]+\n){5}"));
  EXPECT_EQ(neighbors, Output("firth neighbors topics b3 -k 5"));
  EXPECT_THAT(Output("firth bench topics --seconds 0.2 --call analogy --rate 200 --server " +
                     server.Listening()),
              HasSubstr("p99_ms"));
  EXPECT_THAT(Output(fmt::format("curl -fsS {0}/healthz {0}/metrics", server.Listening("metrics"))),
              AllOf(HasSubstr("SERVING"), HasSubstr("grpc_server_handling_seconds_bucket"),
                    HasSubstr(R"(firth_space_version{space="topics"} 1)")));
  EXPECT_EQ(Output("firth health --server " + server.Listening()), "SERVING\n");
  EXPECT_THAT(Failure("firth serve --listen " + server.Listening()), HasSubstr("is it in use"));
}

TEST_F(Server, WorksWithGrpcurl) {
  if (Run("command -v grpcurl").code != 0) GTEST_SKIP() << "grpcurl is not installed";
  Process server(folder_, "exec firth serve --listen :0");
  EXPECT_THAT(Output(fmt::format(R"(grpcurl -plaintext {0} grpc.health.v1.Health/Check
      grpcurl -plaintext -d '{{"space": "s", "word": "owl"}}' {0} firth.v1.EmbeddingService/Neighbors)",
                                 server.Listening())),
              AllOf(HasSubstr(R"("SERVING")"), HasSubstr(R"("word": "fox")")));
}

TEST_F(Server, NeedsAFlagToListenOpenlyBeyondLoopback) {
  for (const char* flags : {"--listen 0.0.0.0:0", "--listen :0 --metrics '[::]:0'",
                            "--listen 0.0.0.0:0 --token-file animals.txt"}) {
    EXPECT_THAT(Failure(fmt::format("firth serve {}", flags)), HasSubstr("--insecure"));
  }
}

TEST_F(Server, ChecksTokensOverTls) {
  MakeCertificates();
  Write("tokens", "\uFEFF# two teams\r\nfirst\r\n\r\nsecond\r\n");
  Write("right", "second\n");
  Write("wrong", "secon\n");
  Process server(folder_,
                 "exec firth serve --listen :0 --metrics :0 --tls-cert server.pem --tls-key "
                 "server.key --token-file tokens");
  const std::string ask = "firth similarity s owl fox --server " + server.Listening();
  EXPECT_EQ(Output(ask + " --tls-ca ca.pem --token-file right"), "0.800000\n");
  EXPECT_THAT(Failure(ask + " --tls-ca ca.pem --token-file wrong"), HasSubstr("bearer token"));
  EXPECT_THAT(Failure(ask + " --tls-ca ca.pem"), HasSubstr("bearer token"));
  EXPECT_THAT(Failure(ask + " --token-file right"), HasSubstr("no answer"));
  const std::string scrape = "curl -s -o /dev/null -w '%{http_code}' --cacert ca.pem https://" +
                             server.Listening("metrics") + "/metrics";
  EXPECT_EQ(Output(scrape), "401");
  EXPECT_EQ(Output(scrape + " -H 'Authorization: bearer first'"), "200");
  EXPECT_THAT(Failure("echo > none; firth serve --listen :0 --token-file none"),
              HasSubstr("holds no token"));
}

TEST_F(Server, ChecksClientCertificates) {
  MakeCertificates();
  Process server(folder_,
                 "exec firth serve --listen :0 --metrics :0 --tls-cert server.pem --tls-key "
                 "server.key --tls-client-ca ca.pem");
  const std::string ask =
      "firth similarity s owl fox --tls-ca ca.pem --server " + server.Listening();
  EXPECT_EQ(Output(ask + " --tls-cert client.pem --tls-key client.key"), "0.800000\n");
  EXPECT_THAT(Failure(ask), HasSubstr("no answer"));
  const std::string scrape =
      "curl -fs --cacert ca.pem https://" + server.Listening("metrics") + "/metrics";
  EXPECT_NE(Run(scrape).code, 0);
  EXPECT_EQ(Run(scrape + " --cert client.pem --key client.key").code, 0);
}

TEST_F(Server, ThreeReplicasSurviveAKillAndRestartsInTurn) {
  std::vector<std::unique_ptr<Process>> replicas;
  std::vector<std::string> addresses(3);
  const auto start = [&](const std::string& address) {
    return std::make_unique<Process>(folder_, "exec firth serve --listen " + address);
  };
  for (std::string& address : addresses) address = replicas.emplace_back(start(":0"))->Listening();
  const Client client(fmt::format("ipv4:{}", fmt::join(addresses, ",")));
  std::atomic<int> answered = 0;
  const auto load = [&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++answered) EXPECT_OK(client.Analogy("s", "owl", "fox", "elk"));
  };
  const std::array<std::jthread, 2> callers = {std::jthread(load), std::jthread(load)};
  const auto some_more = [&] {
    return Eventually([&, goal = answered + 300] { return answered > goal; });
  };
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(some_more());
    replicas[i]->Signal(i == 0 ? SIGKILL : SIGTERM);
    EXPECT_EQ(replicas[i]->Wait().code, i == 0 ? 137 : 0);
    replicas[i] = start(addresses[i]);
    replicas[i]->Listening();
  }
  EXPECT_TRUE(some_more());
}

}  // namespace
}  // namespace firth
