#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <span>
#include <thread>
#include <vector>

#include "lib/base/mutex.h"
#include "lib/base/status.h"
#include "lib/index/exact/exact_index.h"

namespace firth {

// Runs scans on a fixed set of threads. A free thread takes whatever is waiting, from every caller
// in turn, as one pass over the vectors, so nothing waits for company.
class ScanQueue {
 public:
  // In a server, scans give way to the network's threads by this much.
  static constexpr int kServerNiceness = 4;

  explicit ScanQueue(size_t threads, int niceness = 0);
  ~ScanQueue();

  // Blocks until the queries are answered. Once `abandoned`, those not yet begun are dropped.
  StatusOr<std::vector<Answer>> Search(const ExactIndex& index,
                                       std::span<const Query* const> queries,
                                       const std::function<bool()>& abandoned);

  size_t threads() const { return workers_.size(); }
  // Calls with queries that no pass has taken yet.
  size_t waiting() const;
  uint64_t passes() const { return passes_; }

 private:
  struct Job {
    const ExactIndex& index;
    std::span<const Query* const> queries;
    const std::function<bool()>& abandoned;
    std::vector<Answer> answers;
    Status status;
    size_t taken = 0;
    size_t running = 0;
    std::condition_variable finished;

    bool done() const { return taken == queries.size() && running == 0; }
  };
  struct Item {
    Job* job;
    size_t query;
  };

  void DropAbandoned() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Waits for work. Empty when the queue has stopped.
  std::vector<Item> TakePass();
  void Work();

  mutable Mutex mutex_;
  std::condition_variable arrived_;
  std::list<Job*> waiting_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::atomic<uint64_t> passes_ = 0;
  std::vector<std::jthread> workers_;
};

}  // namespace firth
