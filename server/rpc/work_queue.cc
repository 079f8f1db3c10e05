#include "server/rpc/work_queue.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

namespace firth {

WorkQueue::WorkQueue(WorkQueueOptions options)
    : options_(options), base_niceness_(getpriority(PRIO_PROCESS, 0)) {}

WorkQueue::~WorkQueue() {
  const MutexLock lock(mutex_);
  stopping_ = true;
  startable_.notify_all();
  backed_up_.notify_all();
}

bool WorkQueue::Admits(const Caller& caller, Clock::time_point deadline) const {
  if (held_ < options_.threads && caller.waiting.size() < options_.capacity + options_.threads)
    return true;
  const bool full = held_ >= options_.threads + options_.capacity;
  if (full && caller.waiting.size() >= options_.capacity / callers_.size()) return false;
  const size_t ahead = std::min(held_, (caller.waiting.size() + 1) * callers_.size());
  return 2 * usual_run_ * ahead / options_.threads <= deadline - Clock::now();
}

bool WorkQueue::Submit(uint64_t caller, Job& job) {
  {
    const MutexLock lock(mutex_);
    Caller& own = callers_[caller];
    if (!Admits(own, job.deadline())) {
      if (own.waiting.empty() && own.running == 0) callers_.erase(caller);
      return false;
    }
    if (threads_.size() <= held_ && threads_.size() < options_.threads)
      threads_.emplace_back([this] { Work(); });
    const bool must_wait = held_ >= options_.threads ||
                           own.running + own.waiting.size() >= options_.threads_per_caller;
    if (must_wait && !sweeper_.joinable()) {
      sweeper_ = std::jthread([this] {
        for (std::vector<Job*> jobs; !(jobs = TakeAbandoned()).empty();)
          std::ranges::for_each(jobs, &Job::Run);
      });
    }
    if (must_wait && !std::exchange(sweeping_, true)) backed_up_.notify_one();
    if (own.waiting.empty() && own.running < options_.threads_per_caller) turns_.push_back(caller);
    own.waiting.push_back(&job);
    ++held_;
  }
  startable_.notify_one();
  return true;
}

size_t WorkQueue::held() const {
  const MutexLock lock(mutex_);
  return held_;
}

WorkQueue::Job* WorkQueue::Take(uint64_t& caller) {
  MutexLock lock(mutex_);
  while (turns_.empty() && !stopping_) lock.Wait(startable_);
  if (turns_.empty()) return nullptr;
  caller = turns_.front();
  turns_.pop_front();
  Caller& own = callers_[caller];
  Job* job = own.waiting.front();
  own.waiting.pop_front();
  if (++own.running < options_.threads_per_caller && !own.waiting.empty()) {
    turns_.push_back(caller);
    startable_.notify_one();
  }
  return job;
}

void WorkQueue::Release(uint64_t caller, std::chrono::duration<double> run) {
  const MutexLock lock(mutex_);
  usual_run_ += (run - usual_run_) / std::max<size_t>(8, options_.threads);
  --held_;
  Caller& own = callers_[caller];
  if (own.running-- == options_.threads_per_caller && !own.waiting.empty()) {
    turns_.push_back(caller);
    startable_.notify_one();
  }
  if (own.running == 0 && own.waiting.empty()) callers_.erase(caller);
}

void WorkQueue::Work() {
  // On Linux, each thread has a niceness of its own, at first that of the thread which started it.
  setpriority(PRIO_PROCESS, 0, base_niceness_ + options_.niceness);
  uint64_t caller = 0;
  while (Job* job = Take(caller)) {
    const auto start = std::chrono::steady_clock::now();
    job->Run();
    Release(caller, std::chrono::steady_clock::now() - start);
  }
}

std::vector<WorkQueue::Job*> WorkQueue::TakeAbandoned() {
  constexpr std::chrono::milliseconds kInterval(100);
  std::vector<Job*> abandoned;
  MutexLock lock(mutex_);
  while (abandoned.empty() && !stopping_) {
    while (!sweeping_ && !stopping_) lock.Wait(backed_up_);
    if (!stopping_) lock.WaitFor(backed_up_, kInterval);
    sweeping_ = false;
    for (auto entry = callers_.begin(); entry != callers_.end();) {
      const auto current = entry++;
      auto& [caller, own] = *current;
      const size_t removed = std::erase_if(own.waiting, [&](Job* job) {
        if (!job->abandoned()) return false;
        abandoned.push_back(job);
        return true;
      });
      held_ -= removed;
      sweeping_ |= !own.waiting.empty();
      if (removed == 0 || !own.waiting.empty()) continue;
      std::erase(turns_, caller);
      if (own.running == 0) callers_.erase(current);
    }
  }
  return abandoned;
}

}  // namespace firth
