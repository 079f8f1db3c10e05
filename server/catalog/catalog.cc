#include "server/catalog/catalog.h"

#include <sys/stat.h>

#include <algorithm>

#include <absl/cleanup/cleanup.h>
#include <absl/hash/hash.h>

#include "server/catalog/stored_neighbors.h"

namespace firth {
namespace {

// Changes whenever a file under `folder` does.
size_t FingerprintOf(const fs::path& folder) {
  size_t sum = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (struct stat facts{}; stat(file->path().c_str(), &facts) == 0)
      sum += absl::HashOf(facts.st_ino, facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
  }
  return sum;
}

}  // namespace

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
  const bool names_a_path = MessageOf(status).find('/') != std::string::npos ||
                            !(absl::IsNotFound(status) || absl::IsResourceExhausted(status));
  if (!options_.serving || status.ok() || !names_a_path) return status;
  return Error(status.code(), "{} cannot be read: see the server's log", ref.ToString());
}

Catalog::Handle Catalog::Find(const SpaceRef& ref) const {
  const MutexLock lock(mutex_);
  if (ref.version == 0) {
    const auto found = current_.find(ref.name);
    return found == current_.end() ? nullptr : found->second;
  }
  const auto found = loaded_.find(ref);
  if (found == loaded_.end()) return nullptr;
  found->second.last_pinned = Clock::now();
  return found->second.snapshot();
}

std::vector<Catalog::Handle> Catalog::Current() const {
  const MutexLock lock(mutex_);
  std::vector<Handle> handles;
  handles.reserve(current_.size());
  for (const auto& [name, handle] : current_) handles.push_back(handle);
  return handles;
}

std::vector<Catalog::Handle> Catalog::Loaded() const {
  const MutexLock lock(mutex_);
  std::vector<Handle> handles;
  handles.reserve(loaded_.size());
  for (const auto& [ref, entry] : loaded_) handles.push_back(entry.snapshot());
  return handles;
}

Status Catalog::Enlarge(const Handle& snapshot, size_t bytes) {
  const MutexLock lock(mutex_);
  const auto found = loaded_.find(snapshot->ref);
  if (found == loaded_.end() || found->second.snapshot() != snapshot) return absl::CancelledError();
  std::optional<Reservation>& memory = found->second.version->memory;
  return memory ? memory->Grow(bytes) : OkStatus();
}

Status Catalog::Read(const SpaceRef& ref, Role role, Version& version) {
  const Clock::time_point start = Clock::now();
  if (options_.serving && options_.memory != nullptr) {
    FIRTH_ASSIGN_OR_RETURN(const size_t bytes,
                           Snapshot::PrivateBytes(store_, ref, options_.table_bytes));
    Reservation& memory = version.memory.emplace(*options_.memory, Reservation::For::kVersion);
    // Pinned versions give way to one that is to be current.
    if (!memory.Resize(bytes).ok() && role != Role::kPinned) EvictPinned(0);
    FIRTH_RETURN_IF_ERROR(At(ref.ToString(), memory.Resize(bytes)));
  }
  FIRTH_ASSIGN_OR_RETURN(Space space, store_.Load(ref, {.lazy = !options_.serving}));
  Snapshot& snapshot =
      version.snapshot.emplace(ref, std::move(space), options_.table_bytes, options_.threads);
  FIRTH_RETURN_IF_ERROR(snapshot.OpenCollection());
  if (options_.serving) {
    snapshot.index.Prepare();
    if (snapshot.documents.ntotal > 0) snapshot.documents.Prepare();
    if (const Status status = snapshot.approximate.Open(); !status.ok()) {
      log_.Error("approximate index ignored",
                 {{"space", ref.ToString()}, {"reason", MessageOf(status)}});
    }
  }
  if (const Status status = RestoreNeighbors(store_, snapshot, /*lazy=*/!options_.serving);
      !status.ok()) {
    log_.Error("neighbors ignored", {{"space", ref.ToString()}, {"reason", MessageOf(status)}});
  }
  const std::chrono::duration<double> seconds = Clock::now() - start;
  log_.Info("loaded", {{"space", ref.ToString()},
                       {"words", std::to_string(snapshot.words().size())},
                       {"seconds", fmt::format("{:.3f}", seconds.count())}});
  return OkStatus();
}

bool Catalog::NoteRefusal(const SpaceRef& ref, const Refusal& refusal) {
  const MutexLock lock(mutex_);
  return std::exchange(refused_[ref], refusal).status.code() != refusal.status.code();
}

StatusOr<std::shared_ptr<Catalog::Version>> Catalog::ReadUnlessRefused(const SpaceRef& ref,
                                                                       Role role) {
  // Taken first, so that a copy which ends during the attempt is tried again.
  const size_t fingerprint = FingerprintOf(store_.FolderOf(ref));
  {
    const MutexLock lock(mutex_);
    const auto found = refused_.find(ref);
    if (found != refused_.end() && found->second.fingerprint == fingerprint &&
        Clock::now() < found->second.until)
      return found->second.status;
  }
  auto version = std::make_shared<Version>();
  Status status = CatchDamage([&] { return Read(ref, role, *version); });
  if (status.ok()) return version;
  // Reading a damaged version again is dear, and other causes soon pass.
  const std::chrono::seconds pause(absl::IsDataLoss(status) ? 60 : 2);
  if (NoteRefusal(ref, {status, fingerprint, Clock::now() + pause})) {
    ++failed_loads_;
    log_.Error("version refused", {{"space", ref.ToString()}, {"reason", MessageOf(status)}});
  }
  return status;
}

bool Catalog::IsCurrent(const Entry& entry) const {
  const Handle snapshot = entry.snapshot();
  const auto current = current_.find(snapshot->ref.name);
  return current != current_.end() && current->second == snapshot;
}

Catalog::Handle Catalog::Assign(Entry& entry, Role role) {
  const SpaceRef& ref = entry.snapshot()->ref;
  if (role == Role::kPinned) entry.last_pinned = Clock::now();
  if (role == Role::kPinned || IsCurrent(entry) ||
      (role == Role::kFirst && current_.contains(ref.name)))
    return nullptr;
  log_.Info("serving", {{"space", ref.ToString()}});
  return std::exchange(current_[ref.name], entry.snapshot());
}

StatusOr<Catalog::Handle> Catalog::LoadVersion(const SpaceRef& ref, Role role) {
  const Stamp stamp = Stamp::Of(store_.FolderOf(ref));
  Handle replaced;
  {
    MutexLock lock(mutex_);
    while (loading_.contains(ref)) lock.Wait(load_ended_);
    const auto found = loaded_.find(ref);
    if (found != loaded_.end() && found->second.version->stamp == stamp) {
      replaced = Assign(found->second, role);
      return found->second.snapshot();
    }
    loading_.insert(ref);
  }
  const absl::Cleanup end_load = [&] {
    const MutexLock lock(mutex_);
    loading_.erase(ref);
    load_ended_.notify_all();
  };
  FIRTH_ASSIGN_OR_RETURN(std::shared_ptr<Version> version, ReadUnlessRefused(ref, role));
  version->stamp = stamp;
  const MutexLock lock(mutex_);
  refused_.erase(ref);
  Entry& entry = loaded_[ref];
  entry.version.swap(version);
  replaced = Assign(entry, role);
  return entry.snapshot();
}

StatusOr<Catalog::Handle> Catalog::Load(const SpaceRef& ref) {
  if (Handle loaded = Find(ref)) return loaded;
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef resolved, Resolve(ref));
  StatusOr<Handle> snapshot =
      LoadVersion(resolved, ref.version == 0 ? Role::kFirst : Role::kPinned);
  if (!snapshot.ok()) return ForCallers(resolved, snapshot.status());
  EvictPinned(options_.most_pinned);
  return snapshot;
}

void Catalog::Follow(const std::string& name) {
  const StatusOr<History> history = store_.HistoryOf(name);
  if (NoteRefusal({name}, {history.status()}) && !history.ok())
    log_.Error("space unreadable", {{"space", name}, {"reason", MessageOf(history.status())}});
  if (!history.ok()) return;
  for (auto version = history->served.rbegin(); version != history->served.rend(); ++version) {
    if (LoadVersion({name, *version}, Role::kCurrent).ok() || Find({name})) break;
  }
  EvictPinned(options_.most_pinned);
}

void Catalog::EvictPinned(size_t most_kept) {
  constexpr auto kPinnedIdle = std::chrono::minutes(10);
  std::vector<std::pair<Clock::time_point, SpaceRef>> pinned;
  {
    const MutexLock lock(mutex_);
    for (const auto& [ref, entry] : loaded_) {
      if (!IsCurrent(entry)) pinned.emplace_back(entry.last_pinned, ref);
    }
  }
  std::ranges::sort(pinned, std::greater());
  for (size_t i = 0; i < pinned.size(); ++i) {
    const auto& [last_pinned, ref] = pinned[i];
    if (i < most_kept && last_pinned + kPinnedIdle > Clock::now() &&
        !absl::IsNotFound(store_.Resolve(ref).status()))
      continue;
    decltype(loaded_)::node_type evicted;
    const MutexLock lock(mutex_);
    if (const auto found = loaded_.find(ref); found != loaded_.end() && !IsCurrent(found->second))
      evicted = loaded_.extract(found);
  }
}

void Catalog::DropOverwritten() {
  for (const Handle& snapshot : Loaded()) {
    const Stamp stamp = Stamp::Of(store_.FolderOf(snapshot->ref));
    const MutexLock lock(mutex_);
    const auto found = loaded_.find(snapshot->ref);
    if (found == loaded_.end() || found->second.snapshot() != snapshot ||
        !stamp.Overwrites(found->second.version->stamp))
      continue;
    log_.Error("version overwritten", {{"space", snapshot->ref.ToString()}});
    if (IsCurrent(found->second)) current_.erase(snapshot->ref.name);
    loaded_.erase(found);
  }
}

void Catalog::Refresh() {
  DropOverwritten();
  // A store that cannot be listed, as when a volume goes away, leaves everything as it is.
  const StatusOr<std::vector<std::string>> names = Names();
  if (!names.ok()) return;
  for (const std::string& name : *names) Follow(name);
  for (const Handle& snapshot : Current()) {
    if (std::ranges::binary_search(*names, snapshot->ref.name) ||
        !absl::IsNotFound(store_.HistoryOf(snapshot->ref.name).status()))
      continue;
    log_.Info("unloaded", {{"space", snapshot->ref.ToString()}});
    const MutexLock lock(mutex_);
    current_.erase(snapshot->ref.name);
  }
  EvictPinned(options_.most_pinned);
}

}  // namespace firth
