#pragma once

#include <cstddef>
#include <cstdint>

#include "server/query/cost.h"
#include "server/rpc/work_queue.h"

namespace firth {

// Where a call runs, in order of how long it may take there. Each lane but the first has a queue
// and threads of its own, so a call waits only behind others of its size.
enum class Lane : uint8_t {
  kInline,  // The network's thread.
  kSearch,  // Many threads, most of them waiting for a shared scan.
  kShort,   // A thread for each core.
  kBatch,   // At a lower priority, and no caller gets all the threads.
  kLong,    // A few threads at the lowest priority, for large maps.
  kLoad,    // Finding and loading versions. Each version, not each caller, takes turns.
};
constexpr size_t kLaneCount = 6;

// A call that has estimated nothing is not trusted with the network's thread.
Lane LaneFor(const Cost& cost);
// For decoding and estimating a request of this size.
Lane LaneForRequest(size_t bytes);

WorkQueueOptions QueueOptionsOf(Lane lane, size_t cores, size_t capacity, bool serving);

}  // namespace firth
