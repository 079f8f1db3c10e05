#include "server/host/file_watch.h"

#include <sys/stat.h>

#include <utility>

namespace firth {

FileWatch::FileWatch(std::string what, std::vector<std::string> paths)
    : what_(std::move(what)), paths_(std::move(paths)), loaded_(Stamp()), seen_(loaded_) {}

std::string FileWatch::Stamp() const {
  std::string stamp;
  for (const std::string& path : paths_) {
    struct stat file{};
    // A pipe, as the shell's <(...) gives, can be read only once.
    if (stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode)) {
      stamp += fmt::format("{} {} {} {}.{}", file.st_dev, file.st_ino, file.st_size,
                           file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    stamp += '\n';
  }
  return stamp;
}

void FileWatch::Look(const std::function<Status()>& reload, Log& log) {
  const std::string before = std::exchange(seen_, Stamp());
  if (seen_ != before || seen_ == loaded_) return;
  if (const Status status = reload(); status.ok()) {
    loaded_ = seen_;
    log.Info(what_ + " reloaded");
  } else if (std::exchange(failed_, seen_) != seen_) {
    log.Error(what_ + " kept", {{"reason", MessageOf(status)}});
  }
}

}  // namespace firth
