#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "lib/base/memory_budget.h"
#include "lib/log/log.h"
#include "lib/store/store.h"
#include "server/catalog/snapshot.h"

namespace firth {

struct CatalogOptions {
  size_t threads = 1;
  // A server readies each version before it answers from it, and keeps paths out of its errors. A
  // single command does only what its call needs.
  bool serving = false;
  std::vector<std::string> spaces;    // The only names to serve; all, if empty.
  std::optional<size_t> table_bytes;  // For each version's neighbour table.
  size_t most_pinned = 4;             // Versions held beside the current ones.
  MemoryBudget* memory = nullptr;     // If there is one, a version that would not fit is refused.
};

// The loaded versions of a store. A version is loaded aside and swapped in whole. Thread-safe.
class Catalog {
 public:
  using Handle = std::shared_ptr<const Snapshot>;

  Catalog(Store store, CatalogOptions options, Log& log)
      : store_(std::move(store)), options_(std::move(options)), log_(log) {}

  const Store& store() const { return store_; }
  const CatalogOptions& options() const { return options_; }

  // Null unless it is loaded. Never waits for a load.
  Handle Find(const SpaceRef& ref) const;
  StatusOr<Handle> Load(const SpaceRef& ref);

  // As the Store's, for the spaces that are served.
  StatusOr<std::vector<std::string>> Names() const;
  StatusOr<SpaceRef> Resolve(const SpaceRef& ref) const;
  // An error from the store as callers may see it.
  Status ForCallers(const SpaceRef& ref, const Status& status) const;

  // Follows the store: loads each current version that is new, and lets go of deleted spaces and of
  // pinned versions that are no longer used. A version that fails is logged and the old one stays;
  // if there is no old one, the newest earlier version that loads is served.
  void Refresh();

  std::vector<Handle> Current() const;
  uint64_t failed_loads() const { return failed_loads_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    Handle snapshot;
    fs::file_time_type written;  // Tells a version from its namesake in a store made anew.
    mutable std::atomic<Clock::time_point> last_pinned = Clock::time_point::min();
  };
  struct Refusal {
    Status status;
    Clock::time_point until;
  };

  bool Serves(const std::string& name) const;
  // LoadVersion, Read and Evict need load_mutex_, which is always taken before mutex_.
  StatusOr<Handle> LoadVersion(const SpaceRef& ref, bool make_current);
  StatusOr<Handle> Read(const SpaceRef& ref);
  void Follow(const std::string& name);
  void Evict();

  const Store store_;
  const CatalogOptions options_;
  Log& log_;
  std::atomic<uint64_t> failed_loads_ = 0;

  std::mutex load_mutex_;  // One load at a time bounds the memory of a swap.
  std::map<SpaceRef, Refusal> refused_;

  // Guards what follows. Unlike a packaged absl::Mutex, it is visible to ThreadSanitizer.
  mutable std::shared_mutex mutex_;
  std::map<SpaceRef, Entry> loaded_;
  std::map<std::string, Handle> current_;
};

}  // namespace firth
