// Preloaded into firth, it counts the calls that change the file system. From call number
// FAULT_AT on, the process is killed or, if FAULT_FULL is set, the disk is full. With
// FAULT_STOP the process only stops there, and with FAULT_NO_LOCKS no flock meets another.
#include <dlfcn.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace {

bool Fails() {
  static std::atomic<long> calls = 0;
  const char* at = std::getenv("FAULT_AT");
  const long call = ++calls;
  if (at == nullptr || call < std::atol(at)) return false;
  if (std::getenv("FAULT_STOP") != nullptr) return call == std::atol(at) && raise(SIGSTOP) != 0;
  if (std::getenv("FAULT_FULL") == nullptr) std::_Exit(137);  // As SIGKILL: nothing is cleaned up.
  errno = ENOSPC;
  return true;
}

template <typename Result, typename... Arguments>
Result Forward(bool counted, const char* name, Arguments... arguments) {
  if (counted && Fails()) return -1;
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

extern "C" {
ssize_t write(int file, const void* bytes, size_t size) {
  return Forward<ssize_t>(file > 2, "write", file, bytes, size);
}
int flock(int file, int operation) {
  if (std::getenv("FAULT_NO_LOCKS") != nullptr) return 0;
  return Forward<int>(false, "flock", file, operation);
}
int fsync(int file) { return Forward<int>(true, "fsync", file); }
int fdatasync(int file) { return Forward<int>(true, "fdatasync", file); }
int mkdir(const char* path, mode_t mode) { return Forward<int>(true, "mkdir", path, mode); }
int link(const char* from, const char* to) { return Forward<int>(true, "link", from, to); }
int rename(const char* from, const char* to) { return Forward<int>(true, "rename", from, to); }
}
