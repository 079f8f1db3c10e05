#include "lib/store/staging.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

namespace firth {

StatusOr<File> LockFolder(const fs::path& folder) {
  FIRTH_ASSIGN_OR_RETURN(File lock, File::Open(folder, O_RDONLY | O_DIRECTORY));
  FIRTH_RETURN_IF_ERROR(lock.Lock());
  return lock;
}

StatusOr<Staging> Staging::Create(const fs::path& parent) {
  constexpr std::string_view kPrefix = ".staging-";
  FIRTH_ASSIGN_OR_RETURN(const File parent_lock, LockFolder(parent));
  std::error_code ignored;
  for (const fs::path& other : fs::directory_iterator(parent, ignored)) {
    if (!other.filename().native().starts_with(kPrefix)) continue;
    const StatusOr<File> folder = File::Open(other, O_RDONLY);
    if (folder.ok() && folder->TryLock()) fs::remove_all(other, ignored);
  }
  fs::path path = UniquePath(parent, kPrefix);
  if (mkdir(path.c_str(), 0777) != 0) return SystemError("cannot write in " + parent.string());
  FIRTH_ASSIGN_OR_RETURN(File lock, LockFolder(path));
  return Staging(std::move(path), std::move(lock));
}

Staging::~Staging() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

Status Staging::MoveTo(const fs::path& target) {
  if (rename(path_.c_str(), target.c_str()) != 0) {
    return SystemError("cannot publish " + target.string(), errno == ENOTEMPTY ? EEXIST : errno);
  }
  path_.clear();
  return SyncPath(target.parent_path());
}

Status Staging::Replace(const fs::path& target) {
  // The old contents take this folder's name, and go when it does.
  if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) {
    return SyncPath(target.parent_path());
  }
  std::error_code ignored;
  fs::remove_all(target, ignored);  // It is absent, or the file system cannot exchange.
  return MoveTo(target);
}

}  // namespace firth
