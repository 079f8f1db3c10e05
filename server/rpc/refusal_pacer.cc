#include "server/rpc/refusal_pacer.h"

#include <sched.h>

#include <algorithm>
#include <utility>

namespace firth {
namespace {

// A refusal takes gRPC about 25 microseconds, so at this pace they take a tenth of the loop's time,
// and one waits for at most 64 ms.
constexpr std::chrono::microseconds kRefusalInterval{250};
constexpr int kRefusalBurst = 24;
constexpr size_t kMostWaiting = 256;
constexpr std::chrono::milliseconds kOverloadMemory{100};

}  // namespace

bool RefusalPacer::Add(GrpcCall& call) {
  if (waiting_.size() >= kMostWaiting) return false;
  waiting_.push_back(&call);
  return true;
}

void RefusalPacer::SendDue(Clock::time_point now) {
  next_ = std::max(next_, now - kRefusalBurst * kRefusalInterval);
  for (; !waiting_.empty() && next_ <= now; next_ += kRefusalInterval) {
    waiting_.front()->SendRefusal();
    waiting_.pop_front();
    last_sent_ = now;
  }
  // Interrupting a scan for each call costs more than refusing it. Under SCHED_BATCH the loop waits
  // for the scan's time slice to end, a few milliseconds, and then takes many calls at once.
  const bool overloaded = now - last_sent_ < kOverloadMemory;
  if (std::exchange(overloaded_, overloaded) == overloaded) return;
  const sched_param no_priority{};
  sched_setscheduler(0, overloaded ? SCHED_BATCH : SCHED_OTHER, &no_priority);
}

}  // namespace firth
