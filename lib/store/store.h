#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/file.h"
#include "lib/space/space.h"

namespace firth {

// NAME or NAME@VERSION. Version 0 stands for whichever is current.
struct SpaceRef {
  static StatusOr<SpaceRef> Parse(std::string_view text);
  std::string ToString() const;
  auto operator<=>(const SpaceRef&) const = default;

  std::string name;
  uint32_t version = 0;
};

// Queries do without what only further training needs.
enum class Parts : uint8_t { kForQueries, kAll };

struct History {
  std::vector<uint32_t> versions;  // Ascending; never empty.
  uint32_t current = 0;
};

// A folder of named spaces with immutable, numbered versions. Any number of threads and processes
// may use one store at once, and readers write nothing. docs/store.md gives the layout.
class Store {
 public:
  explicit Store(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }

  StatusOr<std::vector<std::string>> Names() const;
  StatusOr<History> HistoryOf(const std::string& name) const;
  // The same space with its version filled in, or NOT_FOUND.
  StatusOr<SpaceRef> Resolve(const SpaceRef& ref) const;

  StatusOr<v1::SpaceRecord> Describe(const SpaceRef& ref) const;
  StatusOr<Space> Load(const SpaceRef& ref, Parts parts = Parts::kForQueries) const;

  // Makes the store if need be, and finds out before any long work whether Publish could succeed.
  Status CheckWritable(const std::string& name) const;
  // Adds the next version, whole or not at all, and makes it current.
  StatusOr<SpaceRef> Publish(const std::string& name, const Space& space) const;

  // Makes `ref` current until the next Publish. Version 0 means the one before the current.
  StatusOr<SpaceRef> RollBack(const SpaceRef& ref) const;
  // Deletes versions, whose numbers are never used again. The current one goes only with all
  // others.
  Status Delete(const std::string& name, const std::vector<uint32_t>& versions) const;

  // Where data derived from a version is kept, and deleted with it: NAME/VERSION.KIND.
  fs::path DerivedFolder(const SpaceRef& ref, std::string_view kind) const;
  fs::path CheckpointsOf(const std::string& name) const { return root_ / ".checkpoints" / name; }
  fs::path FolderOf(const SpaceRef& ref) const;

 private:
  fs::path root_;
};

}  // namespace firth
