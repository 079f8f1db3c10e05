// Which calls wait for which.
#include <fcntl.h>
#include <sys/stat.h>

#include <deque>

#include <absl/synchronization/notification.h>

#include "server/rpc/lane.h"
#include "tests/server/dispatching.h"

namespace firth {
namespace {

using Turns = DispatchingTest;

TEST_F(Turns, OnlyCheapCallsRunOnTheNetworksThread) {
  Serve(RandomSpace(3000, 16, 1));
  EXPECT_TRUE(Start<v1::SimilarityRequest>("a: 'w1' b: 'W2'")->ran_inline());
  EXPECT_TRUE(Start<v1::EmbedRequest>("texts: 'w1 w2 w3'")->ran_inline());
  // The first takes a scan, whose answer the second finds in the table.
  EXPECT_FALSE(Start<v1::NeighborsRequest>("word: 'w1'")->ran_inline());
  EXPECT_TRUE(Start<v1::NeighborsRequest>("word: 'w1'")->ran_inline());
  for (const std::string more : {"k: 21", "farthest: true", "metric: METRIC_DOT",
                                 "filter { exclude: 'w2' }", "filter { max_score: 0 }"})
    EXPECT_FALSE(Start<v1::NeighborsRequest>("word: 'w1' " + more)->ran_inline()) << more;
  // These look for close spellings, list folders and load.
  EXPECT_FALSE(Start<v1::SimilarityRequest>("a: 'w1' b: 'nothing'")->ran_inline());
  EXPECT_FALSE(Start<v1::SimilarityRequest>("space: 't' a: 'w1' b: 'w2'")->ran_inline());
  EXPECT_FALSE(Start<v1::SimilarityRequest>("space: 's@9' a: 'w1' b: 'w2'")->ran_inline());
  EXPECT_FALSE(Start<v1::DescribeSpaceRequest>("")->ran_inline());
  EXPECT_FALSE(Start<v1::EmbedRequest>("texts: '" + Repeated("w1 ", 9000) + "'")->ran_inline());
}

TEST(Lanes, ACallThatEstimatesNothingRunsOnAWorker) {
  EXPECT_EQ(LaneFor(Cost(nullptr)), Lane::kBatch);
}

TEST_F(Turns, LoadsAndSmallerCallsPassLongMapsWhichEndWithTheirCallers) {
  Serve(RandomSpace(10, 4, 1));
  Serve(RandomSpace(2700, 4, 1));
  std::vector<std::unique_ptr<TestCall>> maps(3);
  for (auto& map : maps) map = Start<v1::ProjectRequest>("projection: PROJECTION_TSNE");
  EXPECT_OK(Start<v1::SimilarityRequest>("space: 's@1' a: 'w1' b: 'w2'")->status());
  EXPECT_OK(Start<v1::ClusterRequest>("most_frequent: 30 clusters: 3")->status());
  // The third is still in the queue, and leaves it at once.
  maps[2]->Leave();
  EXPECT_TRUE(absl::IsCancelled(maps[2]->status()));
  for (size_t i = 0; i < 2; ++i) {
    maps[i]->Leave();
    EXPECT_TRUE(absl::IsCancelled(maps[i]->status()));
  }
  EXPECT_EQ(budget_.used(), 0);
}

TEST_F(Turns, ALoadDoesNotWaitForAnothers) {
  for (const char* name : {"s", "s", "t", "t"}) Serve(RandomSpace(10, 4, 1), name);
  // Whoever reads this file waits for a writer, as for a slow disk.
  const fs::path pipe = store_.root() / "t" / "rollback";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::vector<std::unique_ptr<TestCall>> stuck(40);
  for (auto& call : stuck) call = Start<v1::SimilarityRequest>("space: 't@1' a: 'w1' b: 'w2'");
  {
    const File writer = Ok(File::Open(pipe, O_WRONLY));
    EXPECT_OK(Start<v1::SimilarityRequest>("space: 's@1' a: 'w1' b: 'w2'")->status());
    EXPECT_FALSE(stuck[0]->finished());
    fs::remove(pipe);
  }
  EXPECT_OK(stuck.back()->status());
}

TEST_F(Turns, ABatchLeavesTheSharedScansToLoneSearches) {
  Serve(RandomSpace(500, 4, 1));
  const std::string analogy = "a: 'w1' b: 'w2' c: 'w3' method: METHOD_MULTIPLY";
  EXPECT_OK(Start<v1::BatchAnalogyRequest>(Repeated("requests {" + analogy + "}", 500))->status());
  EXPECT_OK(Start<v1::AnalogyRequest>(analogy)->status());
  EXPECT_THAT(dispatcher_.RenderMetrics(),
              AllOf(HasSubstr("firth_searches_total{path=\"scan\"} 501\n"),
                    HasSubstr("firth_scan_passes_total 1\n")));
}

class WorkQueueTurns : public testing::Test {
 protected:
  // Waits for the gate, and then adds its name to the order.
  struct GatedJob final : WorkQueue::Job {
    GatedJob(WorkQueueTurns& owner, char letter) : test(owner), name(letter) {}
    WorkQueue::Clock::time_point deadline() const override {
      return WorkQueue::Clock::time_point::max();
    }
    bool abandoned() const override { return false; }
    void Run() override {
      running = true;
      ++test.started_;
      test.gate_.WaitForNotification();
      const MutexLock lock(test.mutex_);
      test.order_ += name;
    }

    WorkQueueTurns& test;
    char name;
    std::atomic<bool> running = false;
  };

  // A job for each letter, which is also its caller. Returns those that are accepted.
  std::string Submit(WorkQueue& queue, std::string callers) {
    std::erase_if(callers,
                  [&](char name) { return !queue.Submit(name, jobs_.emplace_back(*this, name)); });
    return callers;
  }

  std::deque<GatedJob> jobs_;
  absl::Notification gate_;
  std::atomic<int> started_ = 0;
  Mutex mutex_;
  std::string order_;
};

TEST_F(WorkQueueTurns, CallersAlternateAndOneCannotFillTheQueueForAll) {
  {
    WorkQueue queue({.threads = 1, .capacity = 4});
    EXPECT_EQ(Submit(queue, "a"), "a");
    EXPECT_TRUE(Eventually([&] { return started_ == 1; }));
    EXPECT_EQ(Submit(queue, "aaaaaabbb"), "aaaabb");
    gate_.Notify();
    EXPECT_TRUE(Eventually([&] { return queue.held() == 0; }));
    EXPECT_EQ(Submit(queue, "c"), "c");
  }
  EXPECT_EQ(order_, "ababaaac");
}

TEST_F(WorkQueueTurns, ACallerLeavesThreadsForOthers) {
  WorkQueue queue({.threads = 3, .threads_per_caller = 2, .capacity = 9});
  EXPECT_EQ(Submit(queue, "aaaab"), "aaaab");
  EXPECT_TRUE(Eventually([&] { return started_ == 3; }));
  EXPECT_TRUE(Eventually([&] { return jobs_.back().running.load(); }));
  gate_.Notify();
}

}  // namespace
}  // namespace firth
