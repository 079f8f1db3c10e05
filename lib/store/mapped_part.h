#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "lib/base/file.h"
#include "lib/base/mutex.h"
#include "lib/space/part.h"

namespace firth {

// Tells a file from every other, and from itself once it has been written to. Hard links share one.
struct FileIdentity {
  static StatusOr<FileIdentity> Of(const File& file);
  static StatusOr<FileIdentity> Of(const fs::path& path);
  bool operator==(const FileIdentity&) const = default;
  auto operator<=>(const FileIdentity&) const = default;

  uint64_t device;
  uint64_t inode;
  uint64_t bytes;
  int64_t modified_nanoseconds;
};

// The files that passed a full check and are still mapped. Thread-safe.
class VerifiedFiles {
 public:
  bool Has(const FileIdentity& file) const;
  // The file is remembered for as long as `mapping` lives.
  void Add(const FileIdentity& file, const std::shared_ptr<const void>& mapping);

 private:
  mutable Mutex mutex_;
  std::multimap<FileIdentity, std::weak_ptr<const void>> files_ ABSL_GUARDED_BY(mutex_);
};

// When the pages of a part are compared with their checksums.
struct Verification {
  bool lazy = false;               // Each when it is first read, in place of all at once.
  VerifiedFiles* known = nullptr;  // Those to skip. It learns of the others.
};

// Maps the table at `path`, given the value of its directory key. The arrays outlive the file's
// name, so a version that is deleted goes on answering those who hold it.
StatusOr<Part> MapPart(const fs::path& path, const std::string& name, const std::string& directory,
                       Verification verification);

// If `part` is just what MapPart gave for `name`, tries to make `path` a hard link to its file.
bool LinkMappedPart(const std::string& name, const Part& part, const fs::path& path);

uint64_t PageChecksum(std::span<const std::byte> array, size_t page);

}  // namespace firth
