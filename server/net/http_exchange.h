#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "lib/base/memory_budget.h"
#include "lib/base/mutex.h"
#include "server/net/http_message.h"

namespace firth {

// A request and the way back to its connection. It is shared by the connection and by whoever
// answers, and either may go first.
class HttpExchange {
 public:
  explicit HttpExchange(MemoryBudget& budget) : body_memory(budget) {}

  // Once, from any thread.
  void Reply(HttpReply reply) {
    const MutexLock lock(mutex_);
    reply_ = std::move(reply);
    if (replied_) std::exchange(replied_, nullptr)();
  }

  bool abandoned() const { return abandoned_; }

  void DropBody() {
    std::string().swap(request.body);
    body_memory.ShrinkTo(0);
  }

  // The reply, or else `replied` will be called when there is one.
  std::optional<HttpReply> TakeReply(std::function<void()> replied) {
    const MutexLock lock(mutex_);
    if (!reply_) replied_ = std::move(replied);
    return std::exchange(reply_, std::nullopt);
  }

  void Abandon() {
    const MutexLock lock(mutex_);
    abandoned_ = true;
    replied_ = nullptr;
  }

  HttpRequest request;
  Reservation body_memory;

 private:
  std::atomic<bool> abandoned_ = false;
  Mutex mutex_;
  std::optional<HttpReply> reply_ ABSL_GUARDED_BY(mutex_);
  std::function<void()> replied_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace firth
