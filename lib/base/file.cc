#include "lib/base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include <absl/cleanup/cleanup.h>

namespace firth {
namespace {

// Repeats move(bytes done so far), a read or a write, until `size` bytes have moved.
Status MoveAll(size_t size, const char* verb, const std::string& name,
               absl::FunctionRef<ssize_t(size_t)> move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) {
      const int code = moved < 0 ? errno : EIO;
      return SystemError(fmt::format("cannot {} {}", verb, name), code);
    }
    done += moved;
  }
  return OkStatus();
}

}  // namespace

StatusOr<File> File::Open(const fs::path& path, int flags) {
  if (path == "-") {
    const bool reading = (flags & O_ACCMODE) == O_RDONLY;
    return File(dup(reading ? STDIN_FILENO : STDOUT_FILENO),
                reading ? "standard input" : "standard output");
  }
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return SystemError("cannot open " + path.string());
  return File(descriptor, path);
}

StatusOr<File> File::Scratch(const fs::path& folder) {
  std::string path = folder / ".scratch-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return SystemError("cannot write in " + folder.string());
  unlink(path.c_str());
  return File(descriptor, "a temporary file in " + folder.string());
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Status File::Write(std::string_view bytes) const {
  return MoveAll(bytes.size(), "write", name_, [&](size_t done) {
    return write(descriptor_, bytes.data() + done, bytes.size() - done);
  });
}

Status File::ReadBytesAt(uint64_t offset, std::span<std::byte> bytes) const {
  return MoveAll(bytes.size(), "read", name_, [&](size_t done) {
    return pread(descriptor_, bytes.data() + done, bytes.size() - done, offset + done);
  });
}

Status File::Sync() const {
  return fsync(descriptor_) == 0 ? OkStatus() : SystemError("cannot sync " + name_);
}

Status File::Lock() const {
  return flock(descriptor_, LOCK_EX) == 0 ? OkStatus() : SystemError("cannot lock " + name_);
}

bool File::TryLock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

Status ReplaceFile(const fs::path& path, absl::FunctionRef<Status(const File&)> write) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path == "-" || (exists && !S_ISREG(old.st_mode))) {
    FIRTH_ASSIGN_OR_RETURN(const File stream, File::Open(path, O_WRONLY));
    return write(stream);
  }
  const fs::path target = exists ? fs::canonical(path) : path;  // A link stays a link.
  const fs::path aside = UniquePath(target.parent_path(), ".partial-");
  const StatusOr<File> file = File::Open(aside, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.ok()) return At("cannot write " + path.string(), file.status());
  const absl::Cleanup discard = [&] { unlink(aside.c_str()); };
  if (exists) fchmod(file->descriptor(), old.st_mode);
  FIRTH_RETURN_IF_ERROR(write(*file));
  // Without this a crash could leave neither the old contents nor the new.
  if (exists) FIRTH_RETURN_IF_ERROR(file->Sync());
  if (rename(aside.c_str(), target.c_str()) == 0) return OkStatus();
  return SystemError("cannot write " + path.string());
}

Status ReplaceFile(const fs::path& path, std::string_view contents) {
  return ReplaceFile(path, [&](const File& file) { return file.Write(contents); });
}

Status SyncPath(const fs::path& path) {
  FIRTH_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.Sync();
}

fs::path UniquePath(const fs::path& folder, std::string_view prefix) {
  std::random_device random;
  return folder / fmt::format("{}{:08x}{:08x}", prefix, random(), random());
}

}  // namespace firth
