#pragma once

#include "lib/base/file.h"

namespace firth {

// A hidden folder in which a database is written before one rename makes it visible. It is removed
// unless it was moved; Create removes those that were abandoned beside it.
class Staging {
 public:
  static StatusOr<Staging> Create(const fs::path& parent);

  static bool IsStaging(const fs::path& path);
  // Removes those whose process is dead. One from another machine or container, where that cannot
  // be told, goes once it is unlocked and has not been written to for a quarter of an hour.
  static void RemoveAbandoned(const fs::path& parent);

  Staging(Staging&& other) noexcept
      : path_(std::exchange(other.path_, {})), lock_(std::move(other.lock_)) {}
  ~Staging();

  const fs::path& path() const { return path_; }

  // Renames the folder, durably. ALREADY_EXISTS if `target` exists and is not empty.
  Status MoveTo(const fs::path& target);
  // As MoveTo, but takes the place of whatever `target` holds in one step.
  Status Replace(const fs::path& target);

 private:
  Staging(fs::path path, File lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  fs::path path_;
  File lock_;  // Tells other processes that the folder's owner is alive.
};

// Makes `folder` vanish in one step, by way of a staging folder in `parent`.
Status RemoveWhole(const fs::path& folder, const fs::path& parent);

// Waits until no other process is changing what `folder` holds. The lock ends with the File.
StatusOr<File> LockFolder(const fs::path& folder);

}  // namespace firth
