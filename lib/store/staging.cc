#include "lib/store/staging.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace firth {
namespace {

constexpr std::string_view kStagingPrefix = ".staging-";

// Names this boot of this machine and this container: where process ids mean what they do here.
std::string ProcessScope() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat pids = {};
  if (boot.empty() || stat("/proc/self/ns/pid", &pids) != 0) return UniquePath("", "");
  return fmt::format("{:.18}-{}", boot, pids.st_ino);
}

std::string OwnPrefix() { return fmt::format("{}{}-", kStagingPrefix, ProcessScope()); }

bool OwnerIsDead(const std::string& name) {
  const std::string prefix = OwnPrefix();
  return name.starts_with(prefix) && kill(std::atoi(name.c_str() + prefix.size()), 0) != 0 &&
         errno == ESRCH;
}

// A free lock alone proves nothing, since on NFS a folder's lock does not reach other machines.
bool IsIdle(const fs::path& folder) {
  const fs::file_time_type since = fs::file_time_type::clock::now() - std::chrono::minutes(15);
  std::error_code error;
  if (fs::last_write_time(folder, error) > since) return false;
  for (fs::recursive_directory_iterator file(folder, error); file != end(file);
       file.increment(error)) {
    if (fs::last_write_time(*file, error) > since) return false;
  }
  const StatusOr<File> lock = File::Open(folder, O_RDONLY);
  return lock.ok() && lock->TryLock();
}

fs::path NewStagingPath(const fs::path& parent) {
  return UniquePath(parent, fmt::format("{}{}-", OwnPrefix(), getpid()));
}

}  // namespace

StatusOr<File> LockFolder(const fs::path& folder) {
  FIRTH_ASSIGN_OR_RETURN(File lock, File::Open(folder, O_RDONLY | O_DIRECTORY));
  FIRTH_RETURN_IF_ERROR(lock.Lock());
  return lock;
}

Status RemoveWhole(const fs::path& folder, const fs::path& parent) {
  const fs::path aside = NewStagingPath(parent);
  if (rename(folder.c_str(), aside.c_str()) != 0)
    return SystemError("cannot remove " + folder.string());
  std::error_code ignored;  // What stays is an abandoned staging folder.
  fs::remove_all(aside, ignored);
  return OkStatus();
}

bool Staging::IsStaging(const fs::path& path) {
  return path.filename().native().starts_with(kStagingPrefix);
}

void Staging::RemoveAbandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::path& other : fs::directory_iterator(parent, ignored)) {
    // An owner that was only asleep finds its folder gone, and so cannot publish half of it.
    if (IsStaging(other) && (OwnerIsDead(other.filename()) || IsIdle(other)))
      RemoveWhole(other, parent).IgnoreError();
  }
}

StatusOr<Staging> Staging::Create(const fs::path& parent) {
  RemoveAbandoned(parent);
  fs::path path = NewStagingPath(parent);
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
