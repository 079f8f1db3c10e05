#include "lib/store/stamp.h"

#include <algorithm>

namespace firth {

Stamp Stamp::Of(const fs::path& version) {
  Stamp stamp;
  std::error_code error;
  for (fs::directory_iterator file(version, error); file != end(file); file.increment(error)) {
    if (file->path().extension() != ".sst") continue;
    if (const StatusOr<FileIdentity> table = FileIdentity::Of(file->path()); table.ok())
      stamp.tables_.push_back(*table);
  }
  std::ranges::sort(stamp.tables_);
  return stamp;
}

bool Stamp::Overwrites(const Stamp& earlier) const {
  return std::ranges::any_of(tables_, [&](const FileIdentity& now) {
    return std::ranges::any_of(earlier.tables_, [&](const FileIdentity& then) {
      return now.device == then.device && now.inode == then.inode && now != then;
    });
  });
}

}  // namespace firth
