// Clients that are many, slow, or gone.
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "firth/client.h"
#include "lib/store/store.h"
#include "tests/e2e/served.h"

namespace firth {
namespace {

class Connections : public ServedTest {
 protected:
  Connections() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  static std::deque<Connection> Crowd(const std::string& address, size_t size) {
    std::deque<Connection> crowd;
    while (crowd.size() < size) crowd.emplace_back(address);
    return crowd;
  }

  bool EventuallyHealthIs(const std::string& status) const {
    return Eventually([&] { return OperatorPage("/healthz").ends_with("\n" + status + "\n"); });
  }

  double ReservedBytes() const { return Metric("firth_memory_reserved_bytes"); }
};

TEST_F(Connections, MoreClientsThanTheSoftLimitAreAllAnswered) {
  Serve("--client-timeout 600", "ulimit -Sn 256");
  const std::deque<Connection> over_grpc = Crowd(grpc_, 300);
  std::deque<Connection> over_http = Crowd(http_, 500);
  for (int round = 0; round < 2; ++round) {
    for (const Connection& client : over_http) client.Send(HttpPost("/v1/Similarity", kOwlAndFox));
    for (Connection& client : over_http) ASSERT_THAT(client.Reply(), HasSubstr(R"("score":0.8,)"));
  }
  EXPECT_EQ(Output("firth health --server " + grpc_), "SERVING\n");
}

TEST_F(Connections, AFullServerSaysSoKeepsLoadingAndRecovers) {
  for (const auto& [flags, limit] :
       {std::pair{"", "ulimit -n 256"}, {"--max-connections 100", ""}}) {
    Serve(fmt::format("--poll 0.05 --client-timeout 600 {}", flags), limit);
    const Client early(grpc_);
    const uint32_t version = Ok(early.Similarity("s", "owl", "fox")).space().version();
    {
      std::deque<Connection> crowd;
      // Loads and probes hold descriptors for a moment, and each leaves room for one more client.
      const auto fill_until = [&](const auto& condition) {
        return Eventually([&] {
          for (int i = 0; i < 20; ++i) crowd.emplace_back(grpc_);
          return condition();
        });
      };
      EXPECT_TRUE(fill_until([&] { return OperatorPage("/healthz").ends_with("NOT_SERVING\n"); }));
      EXPECT_TRUE(fill_until(
          [&] { return Post("/v1/Similarity", kOwlAndFox).starts_with("HTTP/1.1 503"); }));
      EXPECT_TRUE(fill_until([&] { return Run("firth health --server " + grpc_).code == 1; }));
      EXPECT_THAT(OperatorPage("/livez"), HasStatus(200));
      ImportAnimals();
      EXPECT_TRUE(Eventually(
          [&] { return Ok(early.Similarity("s", "owl", "fox")).space().version() > version; }));
    }
    EXPECT_TRUE(EventuallyHealthIs("SERVING"));
    EXPECT_EQ(Output("firth similarity s owl fox --server " + grpc_), "0.800000\n");
  }
}

TEST_F(Connections, AcceptingGoesOnAfterDescriptorsHaveRunOut) {
  Serve();
  const std::string set_limit = fmt::format("prlimit --pid {} --nofile=", server_->pid());
  Output(set_limit + "3:");
  const Connection over_grpc(grpc_);
  Connection over_http(http_);
  over_http.Send(HttpPost("/v1/Similarity", kOwlAndFox));
  EXPECT_FALSE(over_http.Readable(200));
  Output(set_limit + "1024:");
  EXPECT_THAT(over_http.Reply(), HasStatus(200));
  EXPECT_EQ(Output("firth health --server " + grpc_), "SERVING\n");
}

TEST_F(Connections, SlowUploadsHoldUpNobody) {
  Serve("--client-timeout 600 --memory 64");
  const std::deque<Connection> slow = Crowd(http_, 130);
  for (const Connection& client : slow)
    client.Send(HttpHead("POST", "/v1/Embed", "Content-Length: 30000000\r\n") + "{");
  EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox + std::string(1'000'000, ' ')), HasStatus(200));
  EXPECT_THAT(Connection(http_).Ask(HttpHead("GET", "/healthz")), HasStatus(200));
}

TEST_F(Connections, SlowClientsTimeOut) {
  Serve("--client-timeout 0.3");
  for (const std::string& start : {std::string("GET / HTTP/1.1\r\nA: "),
                                   HttpHead("POST", "/v1/Embed", "Content-Length: 30000\r\n")}) {
    Connection client(http_);
    client.Send(start);
    for (int i = 0; i < 3000 && !client.Readable(20); ++i) client.Send("x");
    EXPECT_THAT(client.Rest(), HasStatus(408));
  }
  EXPECT_EQ(Connection(http_).Rest(), "");
  EXPECT_NO_THROW(Connection(grpc_).Rest());
}

TEST_F(Connections, BodiesCountAgainstTheBudget) {
  Serve("--client-timeout 600 --memory 32");
  // NOLINTNEXTLINE(bugprone-string-constructor): it is meant to be large.
  const std::string request = HttpPost("/v1/Embed", std::string(20'000'000, ' '));
  {
    const Connection first(http_);
    first.Send(request.substr(0, 19'000'000));
    ASSERT_TRUE(Eventually([&] { return ReservedBytes() > 18e6; }));
    EXPECT_THAT(Connection(http_).Ask(request.substr(0, 200)), HasStatus(429));
    EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox), HasStatus(200));
  }
  EXPECT_TRUE(Eventually([&] { return ReservedBytes() == 0; }));
}

TEST_F(Connections, UnreadRepliesCountAgainstTheBudgetUntilTheyTimeOut) {
  Ok(Store(folder_ / "store").Publish("wide", RandomSpace(4, 200, 1)));
  const std::string request = HttpPost(
      "/v1/GetVectors", fmt::format(R"({{"space": "wide", "words": [{}]}})",
                                    fmt::join(std::vector<std::string>(3000, "\"w1\""), ",")));
  for (const bool patient : {true, false}) {
    Serve(patient ? "--client-timeout 600" : "--client-timeout 0.5");
    Connection client(http_);
    client.Send(request);
    ASSERT_TRUE(client.Readable(60'000));
    if (patient) {
      const double reserved = ReservedBytes();
      EXPECT_GE(reserved, BodyOf(client.Reply()).size());
    }
    EXPECT_TRUE(Eventually([&] { return ReservedBytes() == 0; }));
    if (!patient) {
      EXPECT_EQ(client.Reply(), "");
    }
  }
}

TEST_F(Connections, TheWorkOfCallersWhoLeaveIsDroppedAndHoldsUpNoLoad) {
  Ok(Store(folder_ / "store").Publish("big", RandomSpace(100'000, 100, 1)));
  ImportAnimals();
  Serve("--precompute 0");
  {
    const std::deque<Connection> callers = Crowd(http_, 2);
    for (const Connection& caller : callers)
      caller.Send(HttpPost("/v1/Cluster", R"({"space": "big", "clusters": 2000})"));
    ASSERT_TRUE(Eventually([&] { return Metric("firth_held_calls") == 2; }));
    EXPECT_THAT(Post("/v1/Similarity", R"({"space": "s@1", "a": "owl", "b": "fox"})"),
                HasStatus(200));
  }
  EXPECT_TRUE(Eventually([&] {
    return Metric(R"(grpc_server_handled_total{grpc_code="Canceled",grpc_method="Cluster")") == 2;
  }));
}

}  // namespace
}  // namespace firth
