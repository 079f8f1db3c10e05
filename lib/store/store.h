#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/file.h"
#include "lib/space/space.h"
#include "lib/store/database.h"
#include "lib/store/history.h"

namespace firth {

// NAME or NAME@VERSION. Version 0 stands for whichever is current.
struct SpaceRef {
  static StatusOr<SpaceRef> Parse(std::string_view text);
  std::string ToString() const;
  auto operator<=>(const SpaceRef&) const = default;

  std::string name;
  uint32_t version = 0;
};

struct ReadOptions {
  bool training_state = false;  // What only further training needs, if the version still has it.
  // Verify each page when it is first read, and throw DamagedError there, in place of all of them
  // now. For a command that reads little.
  bool lazy = false;
};

// A folder of named spaces with immutable, numbered versions. Any number of threads and processes
// may use one store at once, and readers write nothing. docs/store.md gives the layout.
class Store {
 public:
  explicit Store(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }

  StatusOr<std::vector<std::string>> Names() const;
  // NOT_FOUND if it has no version.
  StatusOr<History> HistoryOf(const std::string& name) const;
  // The same space with its version filled in, or NOT_FOUND.
  StatusOr<SpaceRef> Resolve(const SpaceRef& ref) const;

  StatusOr<v1::SpaceRecord> Describe(const SpaceRef& ref) const;
  // Maps a version, which stays readable even if it is deleted. A file is not verified again while
  // a Space that this Store or a copy of it loaded still holds it.
  StatusOr<Space> Load(const SpaceRef& ref, ReadOptions options = {}) const;
  // About how much memory of its own a process needs to load a version and search it.
  StatusOr<uint64_t> PrivateBytes(const SpaceRef& ref) const;
  // The size of a part on disk, or 0 if the version has none of that name.
  StatusOr<uint64_t> PartBytes(const SpaceRef& ref, const std::string& part) const;
  // The size of its files. One that it shares counts in full.
  uint64_t DiskBytes(const SpaceRef& ref) const;
  // Reads every byte of a version against its checksums.
  Status Verify(const SpaceRef& ref) const;

  // Makes the store if need be, and finds out before any long work whether Publish could succeed.
  Status CheckWritable(const std::string& name) const;
  // Adds the next version, whole or not at all, and makes it current unless it is `staged`. It
  // shares the files of what `space` has unchanged from a stored version. With `expected_current`,
  // it is ABORTED unless that version is still the current one, or for 0 unless the space has none.
  StatusOr<SpaceRef> Publish(const std::string& name, const Space& space,
                             std::optional<uint32_t> expected_current = std::nullopt,
                             bool staged = false) const;

  // Makes `ref` current, or is ABORTED as Publish would be.
  Status Promote(const SpaceRef& ref, uint32_t expected_current) const;
  // As History::RollBackTo. Version 0 means the current one's predecessor.
  StatusOr<SpaceRef> RollBack(const SpaceRef& ref) const;
  Status Protect(const SpaceRef& ref, bool protect) const;
  // Deletes versions, whose numbers are never used again. The current one goes only with all
  // others, and a protected one not at all.
  Status Delete(const std::string& name, const std::vector<uint32_t>& versions) const;
  // Whether a version has state for further training that can be removed. Format 1 has it among
  // its vectors, where it cannot.
  bool HasRemovableTrainingState(const SpaceRef& ref) const;
  Status RemoveTrainingState(const SpaceRef& ref) const;

  // Where data derived from a version is kept, and deleted with it: NAME/VERSION.KIND.
  fs::path DerivedFolder(const SpaceRef& ref, std::string_view kind) const;
  fs::path CheckpointsOf(const std::string& name) const { return root_ / ".checkpoints" / name; }
  fs::path FolderOf(const SpaceRef& ref) const;

 private:
  StatusOr<Database> Open(const SpaceRef& ref) const;

  fs::path root_;
  std::shared_ptr<VerifiedFiles> verified_ = std::make_shared<VerifiedFiles>();
};

}  // namespace firth
