#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <thread>

#include <absl/synchronization/notification.h>

#include "server/catalog/catalog.h"

namespace firth {

struct MaintenanceOptions {
  double poll_seconds = 1;
  size_t precompute_words = 100'000;  // Of each space, most frequent first.
};

// A server's background work, until it is destroyed: following the store, building approximate
// indexes, computing neighbours ahead of time when a core is idle, and giving back freed memory.
class Maintenance {
 public:
  // `refreshed` is called after each look at the store.
  Maintenance(Catalog& catalog, MaintenanceOptions options, Log& log,
              std::function<void()> refreshed);
  ~Maintenance();

 private:
  using WeakHandle = std::weak_ptr<const Snapshot>;

  void Repeat(const std::function<void()>& work);
  bool Abandoned(const Catalog::Handle& snapshot) const;
  void BuildApproximateIndexes();
  void Precompute(const Catalog::Handle& snapshot);

  Catalog& catalog_;
  const MaintenanceOptions options_;
  Log& log_;
  absl::Notification stop_;
  // The builder's own: the versions whose index has been tried.
  std::set<WeakHandle, std::owner_less<>> attempted_;
  // The precomputer's own: for each version with all its neighbours, when its space's folder had
  // last changed.
  std::map<WeakHandle, fs::file_time_type, std::owner_less<>> finished_;
  std::jthread follower_;
  std::jthread releaser_;
  std::jthread builder_;
  std::jthread precomputer_;
};

}  // namespace firth
