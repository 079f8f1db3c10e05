// Health, and what SIGTERM does to it and to calls.
#include <csignal>
#include <memory>
#include <string>

#include <grpcpp/support/sync_stream.h>

#include "firth/client.h"
#include "health.pb.h"
#include "tests/e2e/served.h"

namespace firth {
namespace {

using Shutdown = ServedTest;

TEST_F(Shutdown, LetsGrpcCallsFinish) {
  ImportMany();
  Serve("--drain 200");
  Process call(folder_, "firth project many --method tsne --server " + grpc_ + " | wc -l");
  ASSERT_TRUE(Eventually([&] { return Metric("firth_held_calls") == 1; }));
  server_->Signal(SIGTERM);
  EXPECT_EQ(call.Wait().out, "1500\n");
  EXPECT_EQ(server_->Wait().code, 0);
}

TEST_F(Shutdown, LetsHttpRepliesFinishAndClosesIdleConnections) {
  ImportMany();
  Serve("--drain 200 --client-timeout 600");
  Connection idle(http_);
  EXPECT_THAT(idle.Ask(HttpHead("GET", "/healthz")), HasStatus(200));
  Connection uploader(http_);
  const std::string upload = HttpPost("/v1/Similarity", kOwlAndFox);
  uploader.Send(upload.substr(0, upload.size() - 5));
  Connection caller(http_);
  caller.Send(HttpPost("/v1/Project", R"({"space": "many", "projection": "PROJECTION_TSNE"})"));
  ASSERT_TRUE(Eventually([&] { return Metric("firth_held_calls") == 1; }));
  server_->Signal(SIGTERM);
  EXPECT_EQ(idle.Rest(), "");
  EXPECT_THAT(uploader.Ask(upload.substr(upload.size() - 5)), HasStatus(200));
  EXPECT_THAT(caller.Reply(), AllOf(HasStatus(200), HasSubstr(R"("w1500")")));
  EXPECT_EQ(server_->Wait().code, 0);
}

TEST_F(Shutdown, WaitsNoLongerThanTheDrain) {
  Serve("--drain 0.2 --client-timeout 600");
  Connection over_grpc(grpc_);
  Connection over_http(http_);
  over_http.Send(HttpHead("POST", "/v1/Embed", "Content-Length: 9\r\nExpect: 100-continue\r\n"));
  EXPECT_THAT(over_http.Reply(false), HasStatus(100));
  server_->Signal(SIGTERM);
  EXPECT_TRUE(EventuallyLogs("stopped"));
}

TEST_F(Shutdown, TheDelayFailsHealthWhileCallsSucceed) {
  Serve("--shutdown-delay 600");
  server_->Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return OperatorPage("/healthz").ends_with("NOT_SERVING\n"); }));
  EXPECT_THAT(OperatorPage("/livez"), HasStatus(200));
  EXPECT_THAT(Failure("firth health --server " + grpc_), HasSubstr("is not serving"));
  EXPECT_EQ(Output("firth similarity s owl fox --server " + grpc_), "0.800000\n");
  EXPECT_THAT(Post("/v1/Similarity", kOwlAndFox), HasStatus(200));
}

TEST_F(Shutdown, AHealthWatchGetsChangesOnlyAndEnds) {
  using grpc::health::v1::HealthCheckResponse;
  Serve("--spaces later --poll 0.01 --drain 600");
  const auto channel = OpenChannel(grpc_, {});
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
  const std::unique_ptr<grpc::ClientReader<HealthCheckResponse>> watch(
      grpc::internal::ClientReaderFactory<HealthCheckResponse>::Create(
          channel.get(),
          {"/grpc.health.v1.Health/Watch", grpc::internal::RpcMethod::SERVER_STREAMING}, &context,
          grpc::health::v1::HealthCheckRequest()));
  const auto next = [&] {
    HealthCheckResponse response;
    return watch->Read(&response) ? response.status() : HealthCheckResponse::UNKNOWN;
  };
  EXPECT_EQ(next(), HealthCheckResponse::NOT_SERVING);
  Output("firth import animals.txt --name later; sleep 0.6");
  EXPECT_EQ(next(), HealthCheckResponse::SERVING);
  server_->Signal(SIGTERM);
  EXPECT_EQ(next(), HealthCheckResponse::NOT_SERVING);
  EXPECT_EQ(next(), HealthCheckResponse::UNKNOWN);
  EXPECT_NE(watch->Finish().error_code(), grpc::StatusCode::DEADLINE_EXCEEDED);
  EXPECT_EQ(server_->Wait().code, 0);
}

}  // namespace
}  // namespace firth
