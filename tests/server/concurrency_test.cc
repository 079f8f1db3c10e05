#include <fstream>
#include <future>

#include <absl/cleanup/cleanup.h>

#include "lib/index/graph/graph_index.h"
#include "server/catalog/stored_neighbors.h"
#include "server/query/handlers.h"
#include "tests/server/serving.h"

namespace firth {
namespace {

using Concurrency = ServingTest;

TEST_F(Concurrency, AHundredReloadsFailNoCallAndMixNoVersions) {
  // Version v has the vector (v, 0), so a reply shows which version its numbers came from.
  const auto version = [](float v) {
    return SpaceOf({{"a", {v, 0}}, {"b", {1, 1}}, {"c", {0, 1}}});
  };
  Serve(version(1));
  std::atomic<bool> done = false;
  std::atomic<uint32_t> seen = 0;
  EXPECT_OK(RunOnThreads(5, [&](size_t thread) {
    const absl::Cleanup stop = [&] { done = true; };
    for (uint32_t v = 2; thread == 0 && v <= 101 && !done; ++v) {
      Publish(version(v));
      EXPECT_TRUE(Eventually([&] { return done || seen >= v; }));
    }
    while (thread > 0 && !done) {
      FIRTH_ASSIGN_OR_RETURN(const auto reply,
                             Ask(&Stub::Neighbors, "word: 'a' metric: METRIC_DOT"));
      EXPECT_EQ(reply.neighbors(0).score(), reply.space().version());
      seen = reply.space().version();
    }
    return OkStatus();
  }));
  EXPECT_THAT(Ok(client_->Vector("s@7", "a")), ElementsAre(7, 0));
}

TEST_F(Concurrency, ManyClientsGetTheirOwnAnswers) {
  options_.maintenance.precompute_words = 2000;
  const Space space = RandomSpace(2000, 24, 1);
  Serve(space);
  EXPECT_OK(RunTasks(16, 800, [&](size_t task, size_t) {
    const WordId word = task % 300;
    FIRTH_ASSIGN_OR_RETURN(const auto reply,
                           client_->Neighbors("s", fmt::format("w{}", word), 1 + task % 31));
    EXPECT_EQ(reply.neighbors_size(), 1 + task % 31);
    const auto& last = *reply.neighbors().rbegin();
    EXPECT_NEAR(last.score(),
                PlainScore(space.vectors.Row(word),
                           space.vectors.Row(std::stoi(last.word().substr(1))), v1::METRIC_COSINE),
                1e-9);
    return OkStatus();
  }));
}

TEST_F(Concurrency, TheServerFollowsRollbacksAndDeletions) {
  Publish(RandomSpace(5, 2, 1));
  Serve(RandomSpace(5, 2, 2));
  const auto answering = [&](const char* space) {
    const auto reply = client_->Similarity(space, "w0", "w1");
    return reply.ok() ? Pinned(reply->space()) : absl::StatusCodeToString(reply.status().code());
  };
  ASSERT_OK(store_.RollBack({"s"}));
  EXPECT_TRUE(Eventually([&] { return answering("s") == "s@1"; }));
  EXPECT_EQ(answering("s@2"), "s@2");
  ASSERT_OK(store_.Delete("s", {1, 2}));
  EXPECT_TRUE(
      Eventually([&] { return answering("s") == "NOT_FOUND" && answering("s@2") == "NOT_FOUND"; }));
}

TEST_F(Concurrency, ADamagedVersionIsRefusedAndTheOldOneGoesOn) {
  Serve(RandomSpace(50, 4, 1));
  const Store other(folder_ / "other");
  Ok(other.Publish("s", RandomSpace(50, 4, 2)));
  for (const fs::path& file : fs::directory_iterator(other.FolderOf({"s", 1}))) {
    if (file.extension() == ".sst")
      std::fstream(file, std::ios::in | std::ios::out).seekp(200).put('!');
  }
  fs::rename(other.FolderOf({"s", 1}), store_.FolderOf({"s", 2}));
  for (int start = 0; start < 2; ++start, Serve()) {
    EXPECT_EQ(ErrorOf(client_->Neighbors("s@2", "w0")),
              "DATA_LOSS: s@2 cannot be read: see the server's log");
    EXPECT_EQ(Ok(client_->Neighbors("s", "w0")).space().version(), 1);
  }
  EXPECT_THAT(FinalLog(), HasSubstr(R"("event":"version refused","space":"s@2")"));
}

TEST_F(Concurrency, NeighboursComputedAheadReachOtherProcesses) {
  options_.maintenance.precompute_words = 200;
  Serve(RandomSpace(500, 8, 1));
  Log silence(nullptr);
  const auto restored = [&] { return Ok(Catalog(store_, {}, silence).Load({"s"})); };
  ASSERT_TRUE(Eventually([&] { return restored()->table.FilledPrefix() == 200; }));
  const Catalog::Handle snapshot = restored();
  const Query query = snapshot->table.QueryFor(199);
  EXPECT_TRUE(std::ranges::equal(snapshot->table.Lookup(query).value_or(Answer()).hits,
                                 snapshot->index.Search(std::array{&query})[0].hits, {}, &Hit::row,
                                 &Hit::row));
}

TEST_F(Concurrency, ARecallIsExactUntilItsIndexIsReadyAndThenMarked) {
  Serve(RandomSpace(GraphIndex::kLeastRows, 8, 1));
  const std::string request = "vector { values: [1, 2, 3, 4, 5, 6, 7, 8] }";
  EXPECT_FALSE(Ok(Ask(&Stub::Neighbors, request + " recall: 0.9")).approximate());
  EXPECT_TRUE(Eventually(
      [&] { return Ok(Ask(&Stub::Neighbors, request + " recall: 0.9")).approximate(); }));
  EXPECT_FALSE(Ok(Ask(&Stub::Neighbors, request)).approximate());
}

// Holds the scan thread in its first pass until it is let go.
class GatedIndex : public ExactIndex {
 public:
  GatedIndex()
      : ExactIndex(std::make_shared<Vectors>(RandomSpace(100, 4, 1).vectors), v1::METRIC_COSINE,
                   1) {}

  void search(FaissId n, const float* x, FaissId k, float* distances, FaissId* labels,
              const faiss::SearchParameters* params) const override {
    searched += n;
    gate.WaitForNotification();
    ExactIndex::search(n, x, k, distances, labels, params);
  }

  mutable std::atomic<size_t> searched = 0;
  absl::Notification gate;
};

// These leave gRPC out, because ThreadSanitizer cannot see the locks inside a packaged build of it.
using ThreadSafety = ServingTest;

TEST_F(ThreadSafety, CallsRaceWithReloadsAndBackgroundWork) {
  Publish(RandomSpace(600, 8, 1));
  Catalog catalog(store_, {.threads = 2, .serving = true, .table_bytes = 30'000, .most_pinned = 1},
                  log_);
  MemoryBudget budget;
  Engine engine(catalog, budget);
  const Maintenance maintenance(catalog, {.poll_seconds = 0.002}, log_, [] {});
  std::atomic<bool> done = false;
  std::atomic<uint32_t> seen = 0;
  EXPECT_OK(RunOnThreads(7, [&](size_t thread) {
    const absl::Cleanup stop = [&] { done = true; };
    for (uint32_t version = 2; thread == 0 && version <= 20 && !done; ++version) {
      Publish(RandomSpace(600, 8, version));
      EXPECT_TRUE(Eventually([&] { return done || seen >= version; }));
    }
    for (size_t round = 0; thread > 0 && !done; ++round) {
      v1::NeighborsRequest request;
      request.set_word(fmt::format("w{}", round * 7 % 600));
      request.set_k(1 + round % 30);
      v1::NeighborsResponse response;
      FIRTH_ASSIGN_OR_RETURN(const Catalog::Handle snapshot,
                             catalog.Load({"s", thread == 1 ? 1U : 0U}));
      Call call(engine, snapshot.get(), [] { return false; });
      FIRTH_RETURN_IF_ERROR(Respond(call, request, response));
      EXPECT_EQ(response.neighbors_size(), request.k());
      if (thread > 1) seen = snapshot->ref.version;
    }
    return OkStatus();
  }));
}

TEST_F(ThreadSafety, WaitingQueriesShareAPassAndAbandonedOnesAreDropped) {
  GatedIndex index;
  ScanQueue queue(1);
  const Query query{.terms = {{.row = 1}}};
  const auto search = [&](bool abandoned) {
    return std::async(std::launch::async, [&, abandoned] {
      return queue.Search(index, std::array{&query}, [=] { return abandoned; }).status();
    });
  };
  std::vector<std::future<Status>> calls;
  calls.push_back(search(false));
  EXPECT_TRUE(Eventually([&] { return index.searched == 1; }));
  for (int i = 1; i <= 6; ++i) calls.push_back(search(i == 3));
  EXPECT_TRUE(Eventually([&] { return queue.waiting() == 6; }));
  index.gate.Notify();
  for (int i = 0; i <= 6; ++i)
    EXPECT_EQ(calls[i].get().code(), i == 3 ? StatusCode::kCancelled : StatusCode::kOk);
  EXPECT_EQ(index.searched, 6);
  EXPECT_EQ(queue.passes(), 2);
}

TEST_F(Concurrency, LongCallsBlockNoOthersAndEndWithTheirCallers) {
  options_.service.queue = 0;
  Serve(RandomSpace(2500, 4, 1));
  v1::ProjectRequest slow;
  slow.set_space("s");
  slow.set_projection(v1::PROJECTION_TSNE);
  const auto stub = v1::EmbeddingService::NewStub(client_->channel());
  std::array<grpc::ClientContext, 2> contexts;
  std::vector<std::jthread> callers;
  callers.reserve(contexts.size());
  for (grpc::ClientContext& context : contexts) {
    callers.emplace_back([&] {
      v1::ProjectResponse unused;
      EXPECT_EQ(stub->Project(&context, slow, &unused).error_code(), grpc::StatusCode::CANCELLED);
    });
  }
  EXPECT_TRUE(Eventually(
      [&] { return host_->RenderMetrics().find("firth_held_calls 2") != std::string::npos; }));
  EXPECT_THAT(ErrorOf(Ask(&Stub::Project, "projection: PROJECTION_TSNE")),
              HasSubstr("RESOURCE_EXHAUSTED"));
  EXPECT_OK(client_->Similarity("s", "w1", "w2"));
  EXPECT_OK(client_->Analogy("s", "w1", "w2", "w3"));
  for (grpc::ClientContext& context : contexts) context.TryCancel();
  EXPECT_TRUE(Eventually(
      [&] { return host_->RenderMetrics().find("firth_held_calls 0") != std::string::npos; }));
  EXPECT_THAT(
      host_->RenderMetrics(),
      HasSubstr(
          R"(grpc_code="Canceled",grpc_method="Project",grpc_service="firth.v1.EmbeddingService",grpc_type="unary"} 2)"));
}

TEST_F(Concurrency, AFloodOfRefusalsAllArrive) {
  options_.memory_bytes = 20'000'000;
  Serve(RandomSpace(10, 4000, 1));
  v1::GetVectorsRequest large;
  large.set_space("s");
  for (int i = 0; i < 900; ++i) large.add_words("w1");
  const auto stub = v1::EmbeddingService::NewStub(client_->channel());
  struct Flight {
    grpc::ClientContext context;
    v1::GetVectorsResponse response;
    grpc::Status status;
  };
  std::vector<Flight> flights(400);
  grpc::CompletionQueue queue;
  for (Flight& flight : flights)
    stub->AsyncGetVectors(&flight.context, large, &queue)
        ->Finish(&flight.response, &flight.status, &flight);
  for (size_t i = 0; i < flights.size(); ++i) {
    void* flight = nullptr;
    bool ok = false;
    queue.Next(&flight, &ok);
    EXPECT_EQ(static_cast<Flight*>(flight)->status.error_code(),
              grpc::StatusCode::RESOURCE_EXHAUSTED);
  }
  EXPECT_OK(client_->Similarity("s", "w1", "w2"));
}

TEST_F(Concurrency, LogsLeaveOutQueriesUnlessAsked) {
  options_.service.log_calls = true;
  Serve(RandomSpace(5, 2, 1));
  EXPECT_FALSE(client_->Neighbors("s", "secret").ok());
  EXPECT_THAT(FinalLog(), AllOf(HasSubstr(R"("method":"Neighbors","code":"NOT_FOUND")"),
                                Not(HasSubstr("secret"))));
  options_.service.log_queries = true;
  Serve();
  EXPECT_FALSE(client_->Neighbors("s", "secret\nline").ok());
  EXPECT_THAT(FinalLog(), HasSubstr(R"(secret\\nline)"));
}

}  // namespace
}  // namespace firth
