#include "server/rpc/lane.h"

#include <algorithm>

#include "server/query/call.h"

namespace firth {
namespace {

// An estimate of this size is for a call's worst case. Most then take a tenth of it, which is about
// what handing them to another thread would cost.
constexpr double kInlineSeconds = 0.5e-3;
// So many threads must not all be busy for long.
constexpr double kSearchSeconds = 1e-3;
constexpr double kShortSeconds = 50e-3;
constexpr double kBatchSeconds = 2;

}  // namespace

Lane LaneFor(const Cost& cost) {
  if (cost.seconds() == 0 && !cost.waits()) return Lane::kBatch;
  if (cost.seconds() <= kInlineSeconds && !cost.waits()) return Lane::kInline;
  const bool shares_scans = cost.scans() <= Call::kMostSharedScans;
  if (cost.seconds() <= kSearchSeconds && shares_scans) return Lane::kSearch;
  if (cost.seconds() + (shares_scans ? 0 : cost.scan_seconds()) <= kShortSeconds)
    return Lane::kShort;
  return cost.seconds() <= kBatchSeconds ? Lane::kBatch : Lane::kLong;
}

Lane LaneForRequest(size_t bytes) {
  constexpr double kByteSeconds = 100e-9;  // For JSON that is all short words.
  const double seconds = bytes * kByteSeconds;
  if (seconds <= kInlineSeconds) return Lane::kInline;
  if (seconds <= kSearchSeconds) return Lane::kSearch;
  return seconds <= kShortSeconds ? Lane::kShort : Lane::kBatch;
}

WorkQueueOptions QueueOptionsOf(Lane lane, size_t cores, size_t capacity, bool serving) {
  const size_t several = std::max<size_t>(2, cores);
  // The network's threads come first, and each step down leaves two fifths of the weight.
  const int step = serving ? ScanQueue::kServerNiceness : 0;
  switch (lane) {
    case Lane::kSearch:
      // Enough waiting calls to fill a pass on every scan thread.
      return {.threads = std::clamp<size_t>(48 * cores, 64, 1024),
              .capacity = capacity,
              .niceness = step};
    case Lane::kBatch:
      return {.threads = 2 * several,
              .threads_per_caller = several,
              .capacity = capacity,
              .niceness = 2 * step};
    case Lane::kLong:
      return {.threads = std::max<size_t>(2, cores / 2),
              .capacity = std::min<size_t>(capacity, 64),
              .niceness = 3 * step};
    case Lane::kLoad:
      return {.threads = 16, .threads_per_caller = 1, .capacity = capacity};
    default:
      return {.threads = several, .capacity = capacity, .niceness = step};
  }
}

}  // namespace firth
