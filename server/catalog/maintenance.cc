#include "server/catalog/maintenance.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "server/catalog/stored_neighbors.h"

namespace firth {

Maintenance::Maintenance(Catalog& catalog, MaintenanceOptions options, Log& log,
                         std::function<void()> refreshed)
    : catalog_(catalog), options_(options), log_(log) {
  follower_ = std::jthread([this, refreshed = std::move(refreshed)] {
    Repeat([&] {
      catalog_.Refresh();
      refreshed();
    });
  });
  if (MemoryBudget* memory = catalog.options().memory) {
    MemoryBudget::KeepFewFreedPages();
    releaser_ = std::jthread([=, this] { Repeat([=] { memory->ReleaseFreedPages(); }); });
  }
  builder_ = std::jthread([this] { Repeat([this] { BuildApproximateIndexes(); }); });
  precomputer_ = std::jthread([this] {
    setpriority(PRIO_PROCESS, gettid(), 19);
    Repeat([this] {
      for (const Catalog::Handle& snapshot : catalog_.Current()) Precompute(snapshot);
    });
  });
}

Maintenance::~Maintenance() { stop_.Notify(); }

void Maintenance::Repeat(const std::function<void()>& work) {
  while (!stop_.WaitForNotificationWithTimeout(absl::Seconds(options_.poll_seconds))) {
    try {
      work();
    } catch (const std::exception& error) {
      log_.Error("background work failed", {{"reason", error.what()}});
    }
  }
}

bool Maintenance::Abandoned(const Catalog::Handle& snapshot) const {
  return stop_.HasBeenNotified() || std::ranges::count(catalog_.Loaded(), snapshot) == 0;
}

void Maintenance::BuildApproximateIndexes() {
  std::erase_if(attempted_, [](const WeakHandle& snapshot) { return snapshot.expired(); });
  for (const Catalog::Handle& snapshot : catalog_.Loaded()) {
    if (!snapshot->approximate.wanted() || !attempted_.insert(snapshot).second) continue;
    // At its peak, a graph's build takes two fifths of the vectors' size.
    Status status = catalog_.Enlarge(snapshot, snapshot->space->vectors.bytes() / 5 * 2);
    if (status.ok()) status = snapshot->approximate.Build(1, [&] { return Abandoned(snapshot); });
    if (status.ok()) {
      log_.Info("approximate index ready", {{"space", snapshot->ref.ToString()}});
    } else if (!absl::IsCancelled(status)) {
      log_.Error("approximate index refused",
                 {{"space", snapshot->ref.ToString()}, {"reason", MessageOf(status)}});
    }
  }
}

void Maintenance::Precompute(const Catalog::Handle& snapshot) {
  const Store& store = catalog_.store();
  const size_t wanted = std::min(options_.precompute_words, snapshot->table.capacity());
  // Another process may have saved more, which changes the space's folder.
  std::error_code error;
  const fs::file_time_type changed = fs::last_write_time(store.root() / snapshot->ref.name, error);
  std::erase_if(finished_, [](const auto& entry) { return entry.first.expired(); });
  if (const auto found = finished_.find(snapshot);
      found != finished_.end() && found->second == changed)
    return;
  // A damaged table was logged at the load.
  RestoreNeighbors(store, *snapshot).IgnoreError();
  if (snapshot->table.FilledPrefix() >= wanted) {
    finished_[snapshot] = changed;
    return;
  }
  // Of the replicas that can share their work, one does it.
  const bool writable = access((store.root() / snapshot->ref.name).c_str(), W_OK) == 0;
  const StatusOr<File> lock = File::Open(store.FolderOf(snapshot->ref), O_RDONLY);
  if (writable && (!lock.ok() || !lock->TryLock())) return;

  // A turn lasts a minute, so that other spaces get theirs and a restart loses little.
  const absl::Time end = absl::Now() + absl::Minutes(1);
  ComputeNeighbors(*snapshot, wanted, 1,
                   [&](size_t) { return !Abandoned(snapshot) && absl::Now() < end; });
  const Status saved = writable ? SaveNeighbors(store, *snapshot) : OkStatus();
  log_.Info("neighbors computed", {{"space", snapshot->ref.ToString()},
                                   {"words", std::to_string(snapshot->table.FilledPrefix())},
                                   {"saved", !writable    ? "no: the store is read-only"
                                             : saved.ok() ? "yes"
                                                          : MessageOf(saved)}});
}

}  // namespace firth
