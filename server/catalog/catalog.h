#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/base/memory_budget.h"
#include "lib/base/mutex.h"
#include "lib/log/log.h"
#include "lib/store/stamp.h"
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
  // Waits only for a load of the same version.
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
  // The current versions and the pinned ones.
  std::vector<Handle> Loaded() const;
  uint64_t failed_loads() const { return failed_loads_; }

  // Reserves memory for something that is added to a loaded version, for as long as that lives.
  Status Enlarge(const Handle& snapshot, size_t bytes);

 private:
  using Clock = std::chrono::steady_clock;

  // A call's load must not undo a newer choice of Refresh's, so it makes only a first version
  // current.
  enum class Role : uint8_t { kPinned, kFirst, kCurrent };

  struct Version {
    std::optional<Reservation> memory;
    std::optional<Snapshot> snapshot;
    Stamp stamp;  // Tells a version from its namesake in a store made anew.
  };
  struct Entry {
    Handle snapshot() const { return {version, &*version->snapshot}; }

    std::shared_ptr<Version> version;
    mutable Clock::time_point last_pinned = Clock::time_point::min();
  };
  // A version is not tried again until its files change or some time has passed.
  struct Refusal {
    Status status;
    size_t fingerprint = 0;
    Clock::time_point until;
  };

  bool Serves(const std::string& name) const;
  // Loads a version unless it is loaded.
  StatusOr<Handle> LoadVersion(const SpaceRef& ref, Role role);
  // Returns whichever version that has put out of use.
  Handle Assign(Entry& entry, Role role) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  StatusOr<std::shared_ptr<Version>> ReadUnlessRefused(const SpaceRef& ref, Role role);
  Status Read(const SpaceRef& ref, Role role, Version& version);
  // Whether this kind of refusal is news.
  bool NoteRefusal(const SpaceRef& ref, const Refusal& refusal);
  bool IsCurrent(const Entry& entry) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Follow(const std::string& name);
  // A mapped file that is written in place changes under its readers, so its version must go.
  void DropOverwritten();
  void EvictPinned(size_t most_kept);

  const Store store_;
  const CatalogOptions options_;
  Log& log_;
  std::atomic<uint64_t> failed_loads_ = 0;

  mutable Mutex mutex_;  // Never held while the store is read or a version is freed.
  std::condition_variable load_ended_;
  std::set<SpaceRef> loading_ ABSL_GUARDED_BY(mutex_);
  std::map<SpaceRef, Refusal> refused_ ABSL_GUARDED_BY(mutex_);
  std::map<SpaceRef, Entry> loaded_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Handle> current_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace firth
