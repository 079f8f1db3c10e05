#include "server/rpc/work_queue.h"

namespace firth {

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  arrived_.notify_all();
}

bool WorkQueue::Submit(size_t bytes, Clock::time_point deadline, std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    const size_t ahead = queue_.size() + running_;
    if (ahead >= most_threads_ + capacity_ || bytes_ + bytes > kMostBytes) return false;
    if (ahead >= most_threads_ && 2 * usual_run_ * ahead / most_threads_ > deadline - Clock::now())
      return false;
    bytes_ += bytes;
    queue_.push_back({std::move(work), bytes});
    if (threads_.size() <= ahead && threads_.size() < most_threads_)
      threads_.emplace_back([this] { Work(); });
  }
  arrived_.notify_one();
  return true;
}

size_t WorkQueue::held() const {
  const std::lock_guard lock(mutex_);
  return queue_.size() + running_;
}

void WorkQueue::Work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    arrived_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const Item item = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    const auto start = std::chrono::steady_clock::now();
    item.work();
    lock.lock();
    usual_run_ += (std::chrono::steady_clock::now() - start - usual_run_) / most_threads_;
    --running_;
    bytes_ -= item.bytes;
  }
}

}  // namespace firth
