// The budget, and that what counts against it is no less than what is used.
#include <numeric>

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "lib/base/random.h"
#include "server/query/handlers.h"
#include "server/rpc/grpc_service.h"
#include "tests/server/dispatching.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/train.h"

namespace firth {
namespace {

TEST(Budget, AgreesWithAPlainSum) {
  constexpr size_t kLimit = 8'000'000;
  MemoryBudget budget(kLimit);
  std::vector<Reservation> held;
  std::vector<size_t> sizes(12);
  held.reserve(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) held.emplace_back(budget);
  Random random(1);
  for (int step = 0; step < 5000; ++step) {
    const size_t i = random.Below(sizes.size());
    const size_t wanted = random.Below(random.Below(2) == 0 ? 300'000 : 3'000'000);
    const size_t room = wanted <= MemoryBudget::kSmallBytes ? kLimit : kLimit / 8 * 7;
    const size_t others = std::reduce(sizes.begin(), sizes.end()) - sizes[i];
    const bool fits = wanted <= sizes[i] || others + wanted <= room;
    ASSERT_EQ(held[i].Resize(wanted).ok(), fits);
    if (fits) sizes[i] = wanted;
    ASSERT_EQ(budget.used(), others + sizes[i]);
  }
  held.clear();
  EXPECT_EQ(budget.used(), 0);
}

TEST(Budget, FollowsTheContainerAndWhatVersionsLeave) {
  EXPECT_EQ(MemoryBudget(std::nullopt, size_t{8} << 30).limit(), size_t{1} << 30);
  MemoryBudget budget(std::nullopt, 800'000'000);
  EXPECT_EQ(budget.limit(), 350'000'000);
  Reservation version(budget, Reservation::For::kVersion);
  EXPECT_OK(version.Resize(600'000'000));
  EXPECT_EQ(budget.limit(), 100'000'000);
  EXPECT_THAT(ErrorOf(version.Grow(50'000'000)), HasSubstr("it needs 50 MB"));
  EXPECT_THAT(ErrorOf(Reservation(budget).Resize(90'000'000)), HasSubstr("ask for less"));
}

TEST(Budget, CoversWhatParsingAllocates) {
  MemoryBudget budget(SIZE_MAX);
  for (const std::string item : {"", "word: ''", "filter { among { words: ['', 'a'] } }",
                                 "combination { positive { vector {} } negative {} }"}) {
    for (const size_t items : {1, 10, 5000}) {
      const std::string encoded =
          RequestOf<v1::BatchNeighborsRequest>(Repeated("requests {" + item + "}", items))
              .SerializeAsString();
      Reservation memory(budget);
      v1::BatchNeighborsRequest parsed;
      ASSERT_OK(ParseWithin(memory, encoded, parsed));
      EXPECT_EQ(parsed.requests_size(), items);
      EXPECT_GE(memory.bytes(), parsed.SpaceUsedLong()) << items << " of " << item;
    }
  }
}

using Memory = DispatchingTest;

TEST_F(Memory, ARequestThatWouldSwellIsRefusedUnparsed) {
  Reservation memory(budget_);
  v1::BatchNeighborsRequest parsed;
  const std::string empty_item("\x12\x00", 2);
  EXPECT_TRUE(
      absl::IsResourceExhausted(ParseWithin(memory, Repeated(empty_item, 1 << 20), parsed)));
  EXPECT_EQ(parsed.requests_size(), 0);
  EXPECT_THAT(ErrorOf(ParseWithin(memory, Repeated(empty_item, 500) + "\x12\x05", parsed)),
              HasSubstr("INVALID_ARGUMENT: the body is not a"));
}

TEST_F(Memory, UnreadRepliesFillTheBudgetButNotForCheapCalls) {
  Serve(RandomSpace(10, 300, 1));
  const std::string words = Repeated("words: 'w1' ", 10'000);
  std::vector<std::unique_ptr<TestCall>> calls;
  do {
    calls.push_back(Start<v1::GetVectorsRequest>(words));
  } while (calls.back()->status().ok() && calls.size() < 20);
  EXPECT_THAT(ErrorOf(calls.back()->status()),
              HasSubstr("RESOURCE_EXHAUSTED: the server's memory"));
  EXPECT_GT(budget_.used(), (calls.size() - 1) * 12'000'000);
  EXPECT_GT(budget_.used(), kBudgetBytes / 2);
  EXPECT_OK(Start<v1::SimilarityRequest>("a: 'w1' b: 'w2'")->status());
  calls.clear();
  EXPECT_EQ(budget_.used(), 0);
  EXPECT_OK(Start<v1::GetVectorsRequest>(words)->status());
}

class Estimates : public DispatchingTest {
 protected:
  void ServeTrained(const std::string& name, const std::string& options) {
    v1::TrainingOptions given;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(options + " min_count: 1", &given));
    Serve(Ok(Train({.paths = {Write("text", TopicText(200, 1))}}, Ok(CompleteOptions(given)),
                   {reporter_, folder_})),
          name);
  }

  template <typename Request, typename Response>
  void ExpectCovered(const std::string& text) {
    const auto request = RequestOf<Request>(text);
    for (const Catalog::Handle& snapshot : catalog_.Current()) {
      SCOPED_TRACE(snapshot->ref.name + " " + std::string(request.GetTypeName()));
      Cost cost(snapshot.get());
      ASSERT_OK(Estimate(cost, request));
      Call call(engine_, snapshot.get(), [] { return false; });
      Response response;
      ASSERT_OK(Respond(call, request, response));
      EXPECT_GE(cost.reply_bytes(), response.ByteSizeLong());
      EXPECT_GE(cost.working_bytes(), response.SpaceUsedLong());
    }
  }

  Engine engine_{catalog_, budget_};
};

#define EXPECT_COVERED(Name, text) ExpectCovered<v1::Name##Request, v1::Name##Response>(text)

TEST_F(Estimates, CoverTheirReplies) {
  ServeTrained("composing", "epochs: 1");
  ServeTrained("sparse", "model: MODEL_COUNT");
  const std::string known = Repeated("'a1', 'b2', 'C3', ", 50) + "'the'";
  std::string text;
  for (int i = 0; i < 2000; ++i) text += fmt::format("a{} ", i);
  EXPECT_COVERED(ListWords, "");
  EXPECT_COVERED(GetVectors, "words: [" + known + ", 'a1x', 'a1 b2', 'zzz']");
  EXPECT_COVERED(BatchSimilarity, Repeated("requests { a: 'a1' b: 'a2' } requests {}", 50));
  EXPECT_COVERED(BatchNeighbors, Repeated("requests { word: 'a1' k: 40 } requests {}", 50));
  EXPECT_COVERED(BatchAnalogy, Repeated("requests { a: 'a1' b: 'a2' c: 'a1x' }", 50));
  EXPECT_COVERED(Neighbors, "word: 'a1' filter { among { words: [" + known + ", 'x', 'y'] } }");
  EXPECT_COVERED(OddOneOut, "words: [" + known + "]");
  EXPECT_COVERED(SimilarityMatrix, "rows: [" + known + "]");
  EXPECT_COVERED(Cluster, "clusters: 4");
  EXPECT_COVERED(Project, "words { words: [" + known + "] }");
  EXPECT_COVERED(Embed, "texts: ['" + text + "', '', " + known + "]");
  EXPECT_COVERED(RankTexts, "query: 'a1' candidates: ['" + text + "', " + known + "]");
}

TEST_F(Estimates, ABatchOfComposedWordsKeepsOneVectorForEachItem) {
  ServeTrained("s", "epochs: 1 dim: 300");
  // Its 100,000 vectors would take 120 MB, which is more than one call may have.
  const std::string item =
      "requests { combination {" + Repeated("positive { word: 'a1x' }", 1000) + "} }";
  EXPECT_OK(Start<v1::BatchNeighborsRequest>(Repeated(item, 100))->status());
}

// A gRPC server over the dispatcher, and a client that takes one step of a call at a time.
class GrpcMemory : public DispatchingTest {
 protected:
  ~GrpcMemory() override {
    context_.TryCancel();
    server_->Shutdown();
    service_->Stop();
  }

  void Open(const std::string& method, GrpcOptions options = {}) {
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
    service_.emplace(dispatcher_, std::move(options), builder);
    server_ = builder.BuildAndStart();
    service_->Start();
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);  // Or it would read ahead.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    grpc::GenericStub stub(grpc::CreateCustomChannel(
        fmt::format("127.0.0.1:{}", port), grpc::InsecureChannelCredentials(), arguments));
    call_ = stub.PrepareCall(&context_, "/firth.v1.EmbeddingService/" + method, &queue_);
    call_->StartCall(this);
    Await();
  }

  void Await() {
    void* tag = nullptr;
    bool ok = false;
    queue_.Next(&tag, &ok);
  }

  grpc::StatusCode Outcome() {
    grpc::Status status;
    call_->Finish(&status, this);
    Await();
    return status.error_code();
  }

  std::optional<GrpcService> service_;
  std::unique_ptr<grpc::Server> server_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
};

TEST_F(GrpcMemory, ACallWithoutATokenIsRefusedBeforeItsMessage) {
  Open("Embed", {.authenticate = [](std::string_view) { return absl::UnauthenticatedError(""); }});
  EXPECT_EQ(Outcome(), grpc::StatusCode::UNAUTHENTICATED);
}

TEST_F(GrpcMemory, ARequestThatIsStillArrivingIsCharged) {
  Open("Embed");
  EXPECT_TRUE(Eventually([&] { return budget_.used() >= kBudgetBytes / 8; }));
  context_.TryCancel();
  EXPECT_TRUE(Eventually([&] { return budget_.used() == 0; }));
}

TEST_F(GrpcMemory, ARequestThatNeverArrivesTimesOut) {
  Open("Embed", {.transfer_seconds = 0.1});
  EXPECT_EQ(Outcome(), grpc::StatusCode::CANCELLED);
  EXPECT_TRUE(Eventually([&] { return budget_.used() == 0; }));
}

TEST_F(GrpcMemory, AReplyIsChargedUntilItsReaderHasTimedOut) {
  Serve(RandomSpace(10, 300, 1));
  Open("GetVectors", {.transfer_seconds = 1});
  const grpc::Slice request(
      RequestOf<v1::GetVectorsRequest>(Repeated("words: 'w1' ", 10'000)).SerializeAsString());
  call_->WriteLast(grpc::ByteBuffer(&request, 1), {}, this);
  Await();
  EXPECT_TRUE(Eventually([&] { return budget_.used() / 1'000'000 == 12; }));
  EXPECT_TRUE(Eventually([&] { return budget_.used() == 0; }));
}

}  // namespace
}  // namespace firth
