// Which of a space's versions is served, and which were. docs/store-format.md gives the files.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/base/file.h"

namespace firth {

// A version that has this file in its folder was published without being served.
constexpr std::string_view kStagedMark = ".staged";
// NAME/VERSION.protected keeps a version from being deleted.
constexpr std::string_view kProtectedEnding = ".protected";

struct History {
  // Makes a version current. The one that was current can be rolled back to.
  void Promote(uint32_t version);
  // Makes a version current, and rejects those that were served after it or in its place.
  void RollBackTo(uint32_t version);
  // The version that `version` followed or would follow, or 0.
  uint32_t Predecessor(uint32_t version) const;

  std::vector<uint32_t> versions;  // Ascending.
  uint32_t current = 0;            // 0 if every version is staged.
  // Those that were served and not rejected, in that order, so the last is current.
  std::vector<uint32_t> served;
  std::vector<uint32_t> staged;  // Never served. A version in neither list was rejected.
  std::vector<uint32_t> protected_versions;
  uint32_t highest_ever = 0;  // Deleted versions count.
};

// The versions and their protection alone. There are none if the space's folder is missing.
StatusOr<History> ListVersions(const fs::path& folder);
StatusOr<History> ReadHistory(const fs::path& folder);
// The caller holds the folder's lock.
Status WriteHistory(const fs::path& folder, const History& history);

}  // namespace firth
