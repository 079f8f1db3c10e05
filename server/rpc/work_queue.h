#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace firth {

// A bounded queue in front of a bounded set of threads, which start as they are needed.
class WorkQueue {
 public:
  using Clock = std::chrono::system_clock;  // gRPC's deadlines are on this clock.

  static constexpr size_t kMostBytes = size_t{256} << 20;

  WorkQueue(size_t threads, size_t capacity) : most_threads_(threads), capacity_(capacity) {}
  // Finishes what is queued.
  ~WorkQueue();

  // False, at once, if too many calls or bytes are held, or if the wait would take over half of the
  // time left. Serving calls only just before they expire would waste the work.
  bool Submit(size_t bytes, Clock::time_point deadline, std::function<void()> work);

  size_t held() const;

 private:
  struct Item {
    std::function<void()> work;
    size_t bytes;
  };

  void Work();

  const size_t most_threads_;
  const size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Item> queue_;
  size_t running_ = 0;
  size_t bytes_ = 0;
  std::chrono::duration<double> usual_run_{0};
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace firth
