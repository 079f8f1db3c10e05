// What HTTP clients may send, and what they get.
#include <random>
#include <string>

#include "firth/v1/service.pb.h"
#include "tests/e2e/served.h"

namespace firth {
namespace {

using Http = ServedTest;

TEST_F(Http, SpeaksProtobuf) {
  Serve();
  v1::GetVectorsRequest request;
  request.set_space("s");
  request.add_words("fox");
  const std::string type = "Content-Type: application/x-protobuf\r\n";
  const std::string reply = Post("/v1/get-vectors", request.SerializeAsString(), type);
  EXPECT_THAT(reply, AllOf(HasStatus(200), HasSubstr(type)));
  v1::GetVectorsResponse response;
  ASSERT_TRUE(response.ParseFromString(BodyOf(reply)));
  EXPECT_THAT(response.results(0).vector().values(), ElementsAre(4, 3));
  EXPECT_THAT(Post("/v1/GetVectors", "\xFF\xFF", type), HasStatus(400));
}

TEST_F(Http, RefusesAStrangerBeforeTheBodyForEveryMethodAndPath) {
  Write("tokens", "secret\n");
  Serve("--token-file tokens --cors-origins '*'");
  for (const std::string& address : {http_, server_->Listening("metrics")}) {
    for (const char* method : {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}) {
      for (const char* path : {"/v1/Embed", "/v1/embeddings", "/", "/healthz", "/metrics", "/no"}) {
        for (const char* body : {"Content-Length: 1000000000\r\nExpect: 100-continue\r\n",
                                 "Origin: http://a\r\nTransfer-Encoding: chunked\r\n"}) {
          Connection stranger(address);
          stranger.Send(HttpHead(method, path, body));
          EXPECT_THAT(stranger.Rest(), AllOf(HasStatus(401), HasSubstr("WWW-Authenticate: Bearer")))
              << method << path;
        }
      }
    }
  }
  EXPECT_EQ(
      Output("curl -s -o /dev/null -w '%{http_code}' -T - " + http_ + "/v1/Embed < /dev/zero"),
      "401");
  for (const auto& [path, status] : {std::pair{"/", 200},
                                     {"/healthz", 200},
                                     {"/livez", 200},
                                     {"/metrics", 401},
                                     {"/v1/models", 401},
                                     {"/v1/ListSpaces", 401}})
    EXPECT_THAT(Connection(http_).Ask(HttpHead("GET", path)), HasStatus(status)) << path;
  EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox, "Authorization: Bearer secret\r\n"),
              HasStatus(200));
}

TEST_F(Http, SaysThatABodyIsTooLargeHoweverItIsSent) {
  Serve();
  const auto too_large = AllOf(HasStatus(400), HasSubstr("over the limit"));
  const std::string body((32 << 20) + 1, ' ');
  const std::string request = HttpPost("/v1/Similarity", body);
  EXPECT_THAT(Connection(http_).Ask(request.substr(0, 200)), too_large);
  EXPECT_THAT(Connection(http_).Ask(request), too_large);  // It reads only once it has sent all.
  EXPECT_THAT(
      Connection(http_).Ask(HttpHead("POST", "/v1/Similarity", "Transfer-Encoding: chunked\r\n") +
                            fmt::format("{:x}\r\n", body.size()) + body),
      too_large);
  EXPECT_THAT(Post("/v1/Similarity", "", "Cookie: " + std::string(40'000, 'c') + "\r\n"),
              too_large);
  EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox + body.substr(100)), HasStatus(200));
}

TEST_F(Http, RefusesRequestsWhoseEndIsInDoubt) {
  Serve();
  for (const std::string& request :
       {std::string("what is this\r\n\r\n"),
        HttpPost("/v1/ListSpaces", "{}", "Content-Length: 3\r\n"),
        HttpPost("/v1/ListSpaces", "{}", "Transfer-Encoding: chunked\r\n"),
        HttpHead("POST", "/v1/ListSpaces", "Transfer-Encoding: gzip\r\n"),
        HttpPost("/v1/ListSpaces", "{}", "Content-Encoding: gzip\r\n")}) {
    Connection client(http_);
    EXPECT_THAT(client.Ask(request + HttpHead("GET", "/healthz")), HasStatus(400)) << request;
    EXPECT_EQ(client.Rest(), "");
  }
}

TEST_F(Http, AnswersPipelinedRequestsHoweverTheyAreCut) {
  Serve();
  const std::string requests =
      HttpPost("/v1/Similarity?x=1", kOwlAndFox) + HttpHead("HEAD", "/healthz") +
      HttpHead("POST", "/v1/Neighbors", "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n") +
      "d\r\n{\"space\":\"s\",\r\nd;x=y\r\n\"word\":\"owl\"}\r\n0\r\n\r\n" +
      HttpHead("GET", "/healthz", "Connection: close\r\n");
  std::mt19937 random(1);
  for (size_t longest : {1, 7, 60, 1000}) {
    Connection client(http_);
    for (size_t at = 0, size = 0; at < requests.size(); at += size) {
      client.Send(requests.substr(at, size = 1 + random() % longest));
      client.Readable(1);
    }
    EXPECT_THAT(client.Reply(), HasSubstr(R"("score":0.8,)"));
    EXPECT_THAT(client.Reply(false), AllOf(HasStatus(200), HasSubstr("Content-Length: 8\r\n")));
    EXPECT_THAT(client.Reply(false), HasStatus(100));
    EXPECT_THAT(client.Reply(), HasSubstr(R"("word":"fox")"));
    EXPECT_EQ(BodyOf(client.Rest()), "SERVING\n");
  }
}

TEST_F(Http, SendsTheWholeBodyWhateverTheRange) {
  Serve();
  EXPECT_EQ(Output("curl -s -r 0-2 -w '%{http_code}' " + http_ + "/healthz"), "SERVING\n200");
}

TEST_F(Http, SharesRepliesOnlyWithListedOrigins) {
  const std::string ours = "Origin: https://app.example\r\n";
  const std::string allowed = "Access-Control-Allow-Origin: https://app.example\r\n";
  Serve();
  EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox, ours), Not(HasSubstr("Access-Control")));
  Write("tokens", "secret\n");
  Serve("--token-file tokens --cors-origins http://localhost:3000,https://App.example:443/");
  const auto preflight = [&](const std::string& origin) {
    return Connection(http_).Ask(HttpHead(
        "OPTIONS", "/v1/Similarity", origin + "Access-Control-Request-Headers: authorization\r\n"));
  };
  EXPECT_THAT(preflight(ours), AllOf(HasStatus(200), HasSubstr(allowed),
                                     HasSubstr("Allow-Headers: authorization\r\n")));
  EXPECT_THAT(preflight("Origin: https://app.example.net\r\n"), Not(HasSubstr("Access-Control")));
  EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox, ours),
              AllOf(HasStatus(401), HasSubstr(allowed), HasSubstr("Vary: Origin")));
  EXPECT_THAT(Failure("firth serve --listen :0 --cors-origins app.example"),
              HasSubstr("not an origin"));
}

TEST_F(Http, ResumesSessionsUnderMutualTls) {
  MakeCertificates();
  Serve("--tls-cert server.pem --tls-key server.key --tls-client-ca ca.pem");
  Write("request", HttpHead("GET", "/healthz", "Connection: close\r\n"));
  for (const char* version : {"-tls1_2", "-tls1_2 -no_ticket", "-tls1_3"}) {
    const std::string connect = fmt::format(
        "openssl s_client -connect {} {} -CAfile ca.pem -cert client.pem -key client.key -ign_eof "
        "< request",
        http_, version);
    EXPECT_THAT(Output(connect + " -sess_out session"),
                AllOf(HasSubstr("New, "), HasSubstr("SERVING")));
    EXPECT_THAT(Output(connect + " -sess_in session"),
                AllOf(HasSubstr("Reused, "), HasSubstr("SERVING")))
        << version;
  }
}

}  // namespace
}  // namespace firth
