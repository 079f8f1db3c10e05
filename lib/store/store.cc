#include "lib/store/store.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include "lib/store/space_codec.h"
#include "lib/store/staging.h"
#include "lib/store/training_state.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr std::string_view kTombstone = ".deleted";

Status CheckName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (!name.empty() && name.size() <= 100 && absl::ascii_isalnum(name[0]) &&
      std::ranges::all_of(name, allowed)) {
    return OkStatus();
  }
  return Invalid(
      "{} is not a space name: use up to 100 letters, digits, '.', '_' and '-', starting with a "
      "letter or digit",
      Quoted(name));
}

Status CheckCurrent(const std::string& name, const History& history, uint32_t expected) {
  if (history.current == expected) return OkStatus();
  return Error(StatusCode::kAborted, "another version of '{}' became current meanwhile", name);
}

}  // namespace

StatusOr<SpaceRef> SpaceRef::Parse(std::string_view text) {
  const size_t at = text.find('@');
  SpaceRef ref{std::string(text.substr(0, at))};
  FIRTH_RETURN_IF_ERROR(CheckName(ref.name));
  if (at == std::string_view::npos) return ref;
  ref.version = ParseNumber<uint32_t>(text.substr(at + 1)).value_or(0);
  if (ref.version > 0) return ref;
  return Invalid("{} has no version number after the @: write it like {}@1", Quoted(text),
                 ref.name);
}

std::string SpaceRef::ToString() const {
  return version == 0 ? name : fmt::format("{}@{}", name, version);
}

fs::path Store::FolderOf(const SpaceRef& ref) const {
  return root_ / ref.name / std::to_string(ref.version);
}

fs::path Store::DerivedFolder(const SpaceRef& ref, std::string_view kind) const {
  return FolderOf(ref).replace_extension(kind);
}

StatusOr<std::vector<std::string>> Store::Names() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::path& entry : fs::directory_iterator(root_, error)) {
    if (!CheckName(entry.filename().native()).ok()) continue;
    const StatusOr<History> listing = ListVersions(entry);
    if (!listing.ok() || !listing->versions.empty()) names.push_back(entry.filename());
  }
  if (error) return SystemError("cannot open the store " + root_.string(), error.value());
  std::ranges::sort(names);
  return names;
}

StatusOr<History> Store::HistoryOf(const std::string& name) const {
  FIRTH_RETURN_IF_ERROR(CheckName(name));
  FIRTH_ASSIGN_OR_RETURN(History history, ReadHistory(root_ / name));
  if (history.versions.empty()) {
    FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> names, Names());
    if (names.empty())
      return Error(StatusCode::kNotFound, "no space '{}': the store is empty", name);
    return Error(StatusCode::kNotFound, "no space '{}': the store has {:.300}", name,
                 fmt::to_string(fmt::join(names, ", ")));
  }
  return history;
}

StatusOr<SpaceRef> Store::Resolve(const SpaceRef& ref) const {
  FIRTH_ASSIGN_OR_RETURN(const History history, HistoryOf(ref.name));
  if (ref.version == 0 && history.current == 0) {
    return Error(StatusCode::kNotFound,
                 "no version of '{0}' is served yet: promote or name {0}@{1}", ref.name,
                 history.versions.back());
  }
  if (ref.version == 0) return SpaceRef{ref.name, history.current};
  if (std::ranges::binary_search(history.versions, ref.version)) return ref;
  return Error(StatusCode::kNotFound, "no version {} of '{}': it has {:.300}", ref.version,
               ref.name, fmt::to_string(fmt::join(history.versions, ", ")));
}

StatusOr<Database> Store::Open(const SpaceRef& ref) const {
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef resolved, Resolve(ref));
  return Database::Open(FolderOf(resolved));
}

StatusOr<v1::SpaceRecord> Store::Describe(const SpaceRef& ref) const {
  FIRTH_ASSIGN_OR_RETURN(const Database database, Open(ref));
  return ReadRecord(database);
}

StatusOr<Space> Store::Load(const SpaceRef& ref, ReadOptions options) const {
  FIRTH_ASSIGN_OR_RETURN(const Database database, Open(ref));
  return ReadSpace(database, options.training_state, {options.lazy, verified_.get()});
}

StatusOr<uint64_t> Store::PrivateBytes(const SpaceRef& ref) const {
  FIRTH_ASSIGN_OR_RETURN(const Database database, Open(ref));
  FIRTH_ASSIGN_OR_RETURN(const v1::SpaceRecord record, ReadRecord(database));
  const bool copied = record.format_version() < 2;
  // Sparse cells are searched through a copy of them by column.
  if (record.sparse()) return (copied ? 2 : 1) * database.TableBytes();
  if (!copied) return 0;
  const uint64_t row_bytes = RoundUp(record.dimension(), Matrix::kLineFloats) * sizeof(float);
  constexpr uint64_t kBytesPerName = 80;  // Its text, its places in the tables, and its lengths.
  return (record.words() + record.searchable_documents()) * (row_bytes * 9 / 8 + kBytesPerName) +
         record.subwords().buckets() * row_bytes;
}

StatusOr<uint64_t> Store::PartBytes(const SpaceRef& ref, const std::string& part) const {
  FIRTH_ASSIGN_OR_RETURN(const Database database, Open(ref));
  return database.TableBytes(part);
}

uint64_t Store::DiskBytes(const SpaceRef& ref) const {
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(FolderOf(ref), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code no_file;
    const uint64_t size = entry->file_size(no_file);
    if (!no_file) bytes += size;
  }
  return bytes;
}

Status Store::Verify(const SpaceRef& ref) const {
  FIRTH_ASSIGN_OR_RETURN(const Database database, Open(ref));
  FIRTH_RETURN_IF_ERROR(ReadSpace(database, /*training_state=*/false, {}).status());
  FIRTH_RETURN_IF_ERROR(database.VerifyTables());
  const fs::path training = TrainingFolderOf(database.folder());
  if (std::error_code error; !fs::exists(training, error)) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const Database state, Database::Open(training));
  FIRTH_RETURN_IF_ERROR(state.MapParts({}).status());
  return state.VerifyTables();
}

Status Store::CheckWritable(const std::string& name) const {
  FIRTH_RETURN_IF_ERROR(CheckName(name));
  std::error_code error;
  fs::create_directories(root_, error);
  if (error) return SystemError("cannot make the store " + root_.string(), error.value());
  FIRTH_RETURN_IF_ERROR(File::Scratch(root_).status());
  return fs::exists(root_ / name, error) ? File::Scratch(root_ / name).status() : OkStatus();
}

StatusOr<SpaceRef> Store::Publish(const std::string& name, const Space& space,
                                  std::optional<uint32_t> expected_current, bool staged) const {
  FIRTH_RETURN_IF_ERROR(CheckWritable(name));
  FIRTH_ASSIGN_OR_RETURN(Staging staging, Staging::Create(root_));
  FIRTH_RETURN_IF_ERROR(WriteSpace(staging.path(), space));
  if (staged) {
    FIRTH_RETURN_IF_ERROR(ReplaceFile(staging.path() / kStagedMark, ""));
    FIRTH_RETURN_IF_ERROR(SyncPath(staging.path()));
  }
  std::error_code error;
  fs::create_directory(root_ / name, error);
  if (error) return SystemError("cannot make " + (root_ / name).string(), error.value());
  FIRTH_RETURN_IF_ERROR(SyncPath(root_));
  FIRTH_ASSIGN_OR_RETURN(const File lock, LockFolder(root_ / name));
  // The lock may not reach other machines, but only one rename can win a number.
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const History history, expected_current ? ReadHistory(root_ / name)
                                                                   : ListVersions(root_ / name));
    FIRTH_RETURN_IF_ERROR(CheckCurrent(name, history, expected_current.value_or(history.current)));
    SpaceRef ref{name, history.highest_ever + 1};
    Status moved = staging.MoveTo(FolderOf(ref));
    if (moved.ok()) return ref;
    if (!absl::IsAlreadyExists(moved)) return moved;
  }
}

Status Store::Promote(const SpaceRef& ref, uint32_t expected_current) const {
  FIRTH_RETURN_IF_ERROR(Resolve(ref).status());
  FIRTH_ASSIGN_OR_RETURN(const File lock, LockFolder(root_ / ref.name));
  FIRTH_ASSIGN_OR_RETURN(History history, HistoryOf(ref.name));
  FIRTH_RETURN_IF_ERROR(CheckCurrent(ref.name, history, expected_current));
  FIRTH_RETURN_IF_ERROR(Describe(ref).status());
  history.Promote(ref.version);
  return WriteHistory(root_ / ref.name, history);
}

StatusOr<SpaceRef> Store::RollBack(const SpaceRef& ref) const {
  FIRTH_ASSIGN_OR_RETURN(SpaceRef target, Resolve(ref));
  FIRTH_ASSIGN_OR_RETURN(const File lock, LockFolder(root_ / ref.name));
  FIRTH_ASSIGN_OR_RETURN(History history, HistoryOf(ref.name));
  if (ref.version == 0) target.version = history.Predecessor(history.current);
  if (target.version == 0) {
    return Error(StatusCode::kFailedPrecondition,
                 "{}@{} has no earlier version that was served and not rejected", ref.name,
                 history.current);
  }
  FIRTH_RETURN_IF_ERROR(Describe(target).status());
  history.RollBackTo(target.version);
  FIRTH_RETURN_IF_ERROR(WriteHistory(root_ / ref.name, history));
  return target;
}

Status Store::Protect(const SpaceRef& ref, bool protect) const {
  FIRTH_ASSIGN_OR_RETURN(const File lock, LockFolder(root_ / ref.name));
  FIRTH_RETURN_IF_ERROR(Resolve(ref).status());
  const fs::path mark = DerivedFolder(ref, kProtectedEnding);
  std::error_code error;
  if (!protect) fs::remove(mark, error);
  if (error) return SystemError("cannot remove " + mark.string(), error.value());
  if (protect) FIRTH_RETURN_IF_ERROR(ReplaceFile(mark, ""));
  return SyncPath(root_ / ref.name);
}

Status Store::Delete(const std::string& name, const std::vector<uint32_t>& versions) const {
  FIRTH_RETURN_IF_ERROR(HistoryOf(name).status());
  FIRTH_ASSIGN_OR_RETURN(const File lock, LockFolder(root_ / name));
  FIRTH_ASSIGN_OR_RETURN(const History history, HistoryOf(name));
  for (const uint32_t version : versions) {
    if (!std::ranges::binary_search(history.versions, version))
      return Resolve({name, version}).status();
    if (std::ranges::count(history.protected_versions, version) == 0) continue;
    return Error(StatusCode::kFailedPrecondition,
                 "{0}@{1} is protected: first run firth protect {0}@{1} --off", name, version);
  }
  std::vector<uint32_t> order = versions;
  const auto current =
      std::ranges::partition(order, [&](uint32_t v) { return v != history.current; });
  if (!current.empty() && order.size() < history.versions.size()) {
    return Error(StatusCode::kFailedPrecondition,
                 "{}@{} is current: roll back to another version first", name, history.current);
  }
  for (const uint32_t version : order) {
    // One rename hides the version. Its emptied folder keeps the number from being used again.
    const fs::path tombstone = DerivedFolder({name, version}, kTombstone);
    if (rename(FolderOf({name, version}).c_str(), tombstone.c_str()) != 0) {
      return SystemError(fmt::format("cannot delete {}@{}", name, version));
    }
    FIRTH_RETURN_IF_ERROR(SyncPath(root_ / name));
    for (const fs::path& file : fs::directory_iterator(tombstone)) fs::remove_all(file);
    for (const fs::path& entry : fs::directory_iterator(root_ / name)) {
      if (entry.stem() == tombstone.stem() && entry != tombstone) fs::remove_all(entry);
    }
  }
  return OkStatus();
}

bool Store::HasRemovableTrainingState(const SpaceRef& ref) const {
  std::error_code error;
  return fs::exists(TrainingFolderOf(FolderOf(ref)), error);
}

Status Store::RemoveTrainingState(const SpaceRef& ref) const {
  return RemoveWhole(TrainingFolderOf(FolderOf(ref)), root_);
}

}  // namespace firth
