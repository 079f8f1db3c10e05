#include "server/catalog/catalog.h"

#include <algorithm>

#include "server/catalog/stored_neighbors.h"

namespace firth {

bool Catalog::Serves(const std::string& name) const {
  return options_.spaces.empty() || std::ranges::count(options_.spaces, name) > 0;
}

StatusOr<std::vector<std::string>> Catalog::Names() const {
  StatusOr<std::vector<std::string>> names = store_.Names();
  if (!names.ok()) return ForCallers({"the store"}, names.status());
  std::erase_if(*names, [&](const std::string& name) { return !Serves(name); });
  return names;
}

StatusOr<SpaceRef> Catalog::Resolve(const SpaceRef& ref) const {
  Status unserved = Error(StatusCode::kNotFound, "no space '{}' is served", ref.ToString());
  if (!Serves(ref.name)) return unserved;
  StatusOr<SpaceRef> resolved = store_.Resolve(ref);
  if (resolved.ok()) return resolved;
  // The store's own message lists every name.
  return options_.spaces.empty() ? ForCallers(ref, resolved.status()) : unserved;
}

Status Catalog::ForCallers(const SpaceRef& ref, const Status& status) const {
  const bool names_a_path =
      MessageOf(status).find('/') != std::string::npos || !absl::IsNotFound(status);
  if (!options_.serving || status.ok() || !names_a_path) return status;
  return Error(status.code(), "{} cannot be read: see the server's log", ref.ToString());
}

Catalog::Handle Catalog::Find(const SpaceRef& ref) const {
  const std::shared_lock lock(mutex_);
  if (ref.version == 0) {
    const auto found = current_.find(ref.name);
    return found == current_.end() ? nullptr : found->second;
  }
  const auto found = loaded_.find(ref);
  if (found == loaded_.end()) return nullptr;
  found->second.last_pinned.store(Clock::now(), std::memory_order_relaxed);
  return found->second.snapshot;
}

std::vector<Catalog::Handle> Catalog::Current() const {
  const std::shared_lock lock(mutex_);
  std::vector<Handle> handles;
  handles.reserve(current_.size());
  for (const auto& [name, handle] : current_) handles.push_back(handle);
  return handles;
}

StatusOr<Catalog::Handle> Catalog::Read(const SpaceRef& ref) {
  const Clock::time_point start = Clock::now();
  if (const auto found = refused_.find(ref);
      found != refused_.end() && start < found->second.until) {
    return found->second.status;
  }
  StatusOr<Space> space = store_.Load(ref);
  if (!space.ok()) {
    ++failed_loads_;
    log_.Error("version refused",
               {{"space", ref.ToString()}, {"reason", MessageOf(space.status())}});
    // The cause may pass, as when a copy into the store was still under way.
    refused_[ref] = {space.status(), start + std::chrono::minutes(1)};
    return space.status();
  }
  auto snapshot = std::make_shared<const Snapshot>(ref, *std::move(space), options_.table_bytes,
                                                   options_.threads);
  if (options_.serving) snapshot->index.Prepare();
  if (const Status status = options_.serving ? snapshot->approximate.Open() : OkStatus();
      !status.ok())
    log_.Error("approximate index ignored",
               {{"space", ref.ToString()}, {"reason", MessageOf(status)}});
  if (options_.serving && snapshot->documents.ntotal > 0) snapshot->documents.Prepare();
  if (const Status status = RestoreNeighbors(store_, *snapshot); !status.ok()) {
    log_.Error("neighbors ignored", {{"space", ref.ToString()}, {"reason", MessageOf(status)}});
  }
  log_.Info("loaded",
            {{"space", ref.ToString()},
             {"words", std::to_string(snapshot->words().size())},
             {"seconds",
              fmt::format("{:.3f}", std::chrono::duration<double>(Clock::now() - start).count())}});
  return snapshot;
}

StatusOr<Catalog::Handle> Catalog::LoadVersion(const SpaceRef& ref, bool make_current) {
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(store_.FolderOf(ref), error);
  Handle snapshot;
  {
    const std::shared_lock lock(mutex_);
    const auto found = loaded_.find(ref);
    if (found != loaded_.end() && found->second.written == written)
      snapshot = found->second.snapshot;
  }
  if (!snapshot) {
    FIRTH_ASSIGN_OR_RETURN(snapshot, Read(ref));
  }
  Handle replaced;  // Freed after the lock is.
  const std::lock_guard lock(mutex_);
  Entry& entry = loaded_[ref];
  replaced = std::exchange(entry.snapshot, snapshot);
  entry.written = written;
  if (!make_current) {
    entry.last_pinned = Clock::now();
  } else if (std::exchange(current_[ref.name], snapshot) != snapshot) {
    log_.Info("serving", {{"space", ref.ToString()}});
  }
  return snapshot;
}

StatusOr<Catalog::Handle> Catalog::Load(const SpaceRef& ref) {
  const std::lock_guard lock(load_mutex_);
  if (Handle loaded = Find(ref)) return loaded;
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef resolved, Resolve(ref));
  StatusOr<Handle> snapshot = LoadVersion(resolved, ref.version == 0);
  Evict();
  return snapshot.ok() ? snapshot : ForCallers(resolved, snapshot.status());
}

void Catalog::Follow(const std::string& name) {
  const std::lock_guard lock(load_mutex_);
  const StatusOr<History> history = store_.HistoryOf(name);
  if (!history.ok()) {
    Refusal& refusal = refused_[{name}];
    if (refusal.status != history.status())
      log_.Error("space unreadable", {{"space", name}, {"reason", MessageOf(history.status())}});
    refusal.status = history.status();
    return;
  }
  for (auto version = history->versions.rbegin(); version != history->versions.rend(); ++version) {
    if (*version <= history->current && (LoadVersion({name, *version}, true).ok() || Find({name})))
      break;
  }
  Evict();
}

void Catalog::Evict() {
  constexpr auto kPinnedIdle = std::chrono::minutes(10);
  std::vector<std::pair<Clock::time_point, SpaceRef>> pinned;
  {
    const std::shared_lock lock(mutex_);
    for (const auto& [ref, entry] : loaded_) {
      const auto current = current_.find(ref.name);
      if (current == current_.end() || current->second != entry.snapshot)
        pinned.emplace_back(entry.last_pinned, ref);
    }
  }
  std::ranges::sort(pinned, std::greater());
  for (size_t i = 0; i < pinned.size(); ++i) {
    const auto& [last_pinned, ref] = pinned[i];
    if (i < options_.most_pinned && last_pinned + kPinnedIdle > Clock::now() &&
        !absl::IsNotFound(store_.Resolve(ref).status()))
      continue;
    decltype(loaded_)::node_type evicted;  // Freed after the lock is.
    const std::lock_guard lock(mutex_);
    evicted = loaded_.extract(ref);
  }
}

void Catalog::Refresh() {
  // A store that cannot be listed, as when a volume goes away, leaves everything as it is.
  const StatusOr<std::vector<std::string>> names = Names();
  if (!names.ok()) return;
  for (const std::string& name : *names) Follow(name);
  const std::lock_guard load_lock(load_mutex_);
  for (const Handle& snapshot : Current()) {
    if (!absl::IsNotFound(store_.HistoryOf(snapshot->ref.name).status())) continue;
    log_.Info("unloaded", {{"space", snapshot->ref.ToString()}});
    const std::lock_guard lock(mutex_);
    current_.erase(snapshot->ref.name);
  }
  Evict();
}

}  // namespace firth
