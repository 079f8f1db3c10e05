#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "lib/base/status.h"

namespace firth {

namespace fs = std::filesystem;

template <typename T>
std::string_view BytesOf(std::span<T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

// An open file or folder. Errors name it. ReadAt is thread-safe.
class File {
 public:
  // `flags` are those of open(2).
  static StatusOr<File> Open(const fs::path& path, int flags);
  // A file in `folder` that has no name, so it is gone when the process ends in any way.
  static StatusOr<File> Scratch(const fs::path& folder);

  File() = default;
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  Status Write(std::string_view bytes) const;
  template <typename T>
  Status ReadAt(uint64_t offset, std::span<T> items) const {
    return ReadBytesAt(offset, std::as_writable_bytes(items));
  }
  Status Sync() const;

  // An exclusive advisory lock, held until the file is closed.
  Status Lock() const;
  bool TryLock() const;

  int descriptor() const { return descriptor_; }

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  Status ReadBytesAt(uint64_t offset, std::span<std::byte> bytes) const;

  int descriptor_ = -1;
  std::string name_;
};

// Writes `path` aside and renames it into place, so a failure leaves what was there. "-" is
// standard output; pipes and devices are written directly.
Status ReplaceFile(const fs::path& path, absl::FunctionRef<Status(const File&)> write);
Status ReplaceFile(const fs::path& path, std::string_view contents);

Status SyncPath(const fs::path& path);

// A name in `folder` that starts with `prefix` and that no other process will choose.
fs::path UniquePath(const fs::path& folder, std::string_view prefix);

}  // namespace firth
