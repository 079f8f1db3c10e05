#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "firth/v1/service.pb.h"
#include "server/catalog/catalog.h"
#include "server/query/scan_queue.h"

namespace firth {

// What all calls share.
struct Engine {
  Engine(Catalog& loaded, size_t threads) : catalog(loaded), scans(threads) {}

  Catalog& catalog;
  ScanQueue scans;
  // Searches, by how they were answered.
  std::atomic<uint64_t> looked_up = 0;
  std::atomic<uint64_t> scanned = 0;
  std::atomic<uint64_t> approximated = 0;
};

// Where a call runs, in order of how long it may take there.
enum class Lane : uint8_t {
  kImmediate,  // The network's own thread: microseconds, and no waiting.
  kSearch,     // One of many threads, most of them waiting for scans.
  kHeavy,      // One of a few threads, for loads and long computations.
};

// One attempt at a call. Every call starts in the immediate lane. When it finds that it needs a
// slower one it fails, and is run again from the start there. So each query is written once, as
// plain blocking code, and a cheap one never queues.
class Call {
 public:
  Call(Engine& engine, Lane lane, std::function<bool()> abandoned)
      : engine_(engine), lane_(lane), needed_(lane), abandoned_(std::move(abandoned)) {}

  // Opens the one version that this call will see, and names it in `version`.
  Status Open(const std::string& space, v1::SpaceVersion& version);
  const Snapshot& snapshot() const { return *snapshot_; }
  const Scorer& scorer() const { return snapshot_->scorer(); }

  Status Require(Lane lane);
  // Requires the lane that suits this many more arithmetic operations. A long call that has been
  // abandoned gets CANCELLED, so a loop can check with Spend(0).
  Status Spend(double operations);

  // From the neighbour table, the approximate index or a shared scan, whichever is first allowed.
  StatusOr<std::vector<Answer>> Search(const std::vector<Query>& queries);
  StatusOr<Answer> SearchDocuments(const Query& query);

  // Whether the deadline has passed or the caller has gone.
  const std::function<bool()>& abandoned() const { return abandoned_; }
  Lane needed_lane() const { return needed_; }
  bool must_move() const { return needed_ != lane_; }
  Catalog& catalog() const { return engine_.catalog; }
  size_t threads() const { return engine_.scans.threads(); }

  // Spelling help costs a walk over the vocabulary, so a batch gets it for its first mistakes only.
  int suggestions_left = 20;

 private:
  StatusOr<std::optional<Answer>> SearchWithoutScan(const Query& query);

  Engine& engine_;
  const Lane lane_;
  Lane needed_;
  double spent_ = 0;
  std::function<bool()> abandoned_;
  Catalog::Handle snapshot_;
};

void SetVersion(const SpaceRef& ref, v1::SpaceVersion& version);
void SetError(const Status& status, v1::ItemError& error);

}  // namespace firth
