#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include <absl/synchronization/notification.h>

#include "server/catalog/catalog.h"

namespace firth {

struct MaintenanceOptions {
  double poll_seconds = 1;
  size_t precompute_words = 100'000;  // Of each space, most frequent first.
};

// A server's background work, until it is destroyed: following the store, building approximate
// indexes, and computing neighbours ahead of time when a core is idle.
class Maintenance {
 public:
  // `refreshed` is called after each look at the store.
  Maintenance(Catalog& catalog, MaintenanceOptions options, Log& log,
              std::function<void()> refreshed);
  ~Maintenance();

 private:
  void Repeat(const std::function<void()>& work);
  bool Abandoned(const Catalog::Handle& snapshot) const;
  void BuildApproximateIndexes();
  void Precompute(const Catalog::Handle& snapshot);

  Catalog& catalog_;
  const MaintenanceOptions options_;
  Log& log_;
  absl::Notification stop_;
  std::jthread follower_;
  std::jthread builder_;
  std::jthread precomputer_;
};

}  // namespace firth
