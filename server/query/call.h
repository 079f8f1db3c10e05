#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "firth/v1/service.pb.h"
#include "lib/base/memory_budget.h"
#include "server/catalog/catalog.h"
#include "server/query/limits.h"
#include "server/query/scan_queue.h"

namespace firth {

// What all calls share.
struct Engine {
  Engine(Catalog& loaded, MemoryBudget& memory)
      : catalog(loaded),
        budget(memory),
        scans(loaded.options().threads, loaded.options().serving ? ScanQueue::kServerNiceness : 0) {
  }

  Catalog& catalog;
  MemoryBudget& budget;
  ScanQueue scans;
  // Searches, by how they were answered.
  std::atomic<uint64_t> looked_up = 0;
  std::atomic<uint64_t> scanned = 0;
  std::atomic<uint64_t> approximated = 0;
};

// How well a space has served its callers, for the metrics.
struct Usage {
  uint64_t words = 0;
  uint64_t unknown_words = 0;  // Not in the vocabulary, whether or not they could be composed.
  uint64_t searches = 0;
  uint64_t empty_searches = 0;
};

// What a handler works with: the one version that its call sees, and the means to search it.
class Call {
 public:
  // Up to this many scans share passes with other calls. More make passes of their own, on the
  // call's threads and at its priority, so that no lone search waits for a batch's pass.
  static constexpr size_t kMostSharedScans = 8;

  // `snapshot` is null for a call that opens no version. `pass_bytes` is from its Cost.
  Call(Engine& engine, const Snapshot* snapshot, std::function<bool()> abandoned,
       size_t pass_bytes = 0)
      : engine_(engine),
        snapshot_(snapshot),
        abandoned_(std::move(abandoned)),
        pass_bytes_(pass_bytes) {}

  const Snapshot& snapshot() const { return *snapshot_; }
  const Scorer& scorer() const { return snapshot_->scorer(); }
  Catalog& catalog() const { return engine_.catalog; }
  size_t threads() const { return engine_.scans.threads(); }

  // Whether the deadline has passed or the caller has gone.
  const std::function<bool()>& abandoned() const { return abandoned_; }
  // CANCELLED if so. A long loop asks at each step.
  Status CheckWanted() const;

  // From the neighbour table, the approximate index or a scan, whichever is first allowed.
  StatusOr<std::vector<Answer>> Search(const std::vector<Query>& queries);
  StatusOr<Answer> SearchDocuments(const Query& query);
  // Search and SearchDocuments call this themselves.
  void CountSearch(bool empty);

  Usage usage;
  int suggestions_left = limits::kSuggestedWords;

 private:
  StatusOr<std::optional<Answer>> SearchWithoutScan(const Query& query);
  StatusOr<std::vector<Answer>> Scan(const ExactIndex& index,
                                     std::span<const Query* const> queries);

  Engine& engine_;
  const Snapshot* snapshot_;
  std::function<bool()> abandoned_;
  size_t pass_bytes_;
};

void SetVersion(const SpaceRef& ref, v1::SpaceVersion& version);
void SetError(const Status& status, v1::ItemError& error);

}  // namespace firth
