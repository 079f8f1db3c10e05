#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "lib/base/mutex.h"

namespace firth {

struct WorkQueueOptions {
  size_t threads;
  size_t threads_per_caller = threads;
  size_t capacity;   // Of waiting jobs.
  int niceness = 0;  // Of its threads, and of any that they start, above the queue's maker's.
};

// A bounded queue in front of a bounded set of threads, which start as they are needed. Callers
// take turns, however many jobs each has waiting. Thread-safe.
class WorkQueue {
 public:
  using Clock = std::chrono::system_clock;

  class Job {
   public:
    virtual ~Job() = default;
    virtual Clock::time_point deadline() const = 0;
    // An abandoned job is run out of turn, and so must then end at once.
    virtual bool abandoned() const = 0;
    virtual void Run() = 0;
  };

  explicit WorkQueue(WorkQueueOptions options);
  // Finishes what is queued.
  ~WorkQueue();

  // False, at once, if the queue is full and the caller has its share of it, or if the wait would
  // take over half of the time left. Serving calls only just before they expire would waste the
  // work. Otherwise `job` must live until it is run.
  bool Submit(uint64_t caller, Job& job);

  size_t held() const;

 private:
  struct Caller {
    std::deque<Job*> waiting;
    size_t running = 0;
  };

  bool Admits(const Caller& caller, Clock::time_point deadline) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Waits for a job that may start. Null when the queue has stopped.
  Job* Take(uint64_t& caller);
  void Release(uint64_t caller, std::chrono::duration<double> run);
  void Work();
  // Waits until there are some. Empty when the queue has stopped.
  std::vector<Job*> TakeAbandoned();

  const WorkQueueOptions options_;
  const int base_niceness_;
  mutable Mutex mutex_;
  std::condition_variable startable_;
  std::condition_variable backed_up_;
  absl::flat_hash_map<uint64_t, Caller> callers_ ABSL_GUARDED_BY(mutex_);  // Those with jobs.
  // Those with a waiting job and room to run it, in the order of their turns.
  std::deque<uint64_t> turns_ ABSL_GUARDED_BY(mutex_);
  size_t held_ ABSL_GUARDED_BY(mutex_) = 0;
  std::chrono::duration<double> usual_run_ ABSL_GUARDED_BY(mutex_){0};
  bool sweeping_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread sweeper_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> threads_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace firth
