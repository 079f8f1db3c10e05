#pragma once

#include <chrono>
#include <deque>

#include "server/rpc/grpc_call.h"

namespace firth {

// Keeps an event loop's refusals from taking the time of calls that can be answered. A client that
// retries at once would have them sent in bursts as large as its number of streams, with others'
// calls waiting behind those. So past a small burst they leave at a steady pace. It belongs to the
// loop's thread.
class RefusalPacer {
 public:
  using Clock = std::chrono::steady_clock;

  // While any are waiting, SendDue is to be called at least this often.
  static constexpr std::chrono::milliseconds kTick{4};

  // False if too many are waiting, and the caller must send it.
  bool Add(GrpcCall& call);
  void SendDue(Clock::time_point now);
  bool empty() const { return waiting_.empty(); }

 private:
  std::deque<GrpcCall*> waiting_;
  Clock::time_point next_;
  Clock::time_point last_sent_;
  bool overloaded_ = false;
};

}  // namespace firth
