#include "lib/base/machine.h"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace firth {
namespace {

// The positive number in field `index` of a file. "max" and -1 both mean that there is no limit.
std::optional<double> ReadLimit(const std::filesystem::path& file, int index = 0) {
  std::ifstream fields(file);
  double value = 0;
  for (int i = 0; i <= index; ++i) fields >> value;
  return fields && value > 0 ? std::optional(value) : std::nullopt;
}

CgroupLimits OwnLimits() {
  std::ifstream groups("/proc/self/cgroup");
  std::string group;
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) group = line.substr(4);
  }
  return ReadCgroupLimits("/sys/fs/cgroup", group);
}

}  // namespace

CgroupLimits ReadCgroupLimits(const std::filesystem::path& root,
                              const std::filesystem::path& group) {
  CgroupLimits limits;
  const auto limit_cores = [&](std::optional<double> quota, std::optional<double> period) {
    if (quota && period) limits.cores = std::min(limits.cores.value_or(HUGE_VAL), *quota / *period);
  };
  const auto limit_memory = [&](std::optional<double> bytes) {
    if (!bytes) return;
    limits.memory_bytes = std::min<uint64_t>(limits.memory_bytes.value_or(UINT64_MAX), *bytes);
  };
  for (std::filesystem::path level = group;; level = level.parent_path()) {
    limit_cores(ReadLimit(root / level / "cpu.max"), ReadLimit(root / level / "cpu.max", 1));
    limit_memory(ReadLimit(root / level / "memory.max"));
    if (level.empty()) break;
  }
  limit_cores(ReadLimit(root / "cpu/cpu.cfs_quota_us"), ReadLimit(root / "cpu/cpu.cfs_period_us"));
  limit_memory(ReadLimit(root / "memory/memory.limit_in_bytes"));
  return limits;
}

size_t AvailableCores() {
  static const size_t cores = [] {
    cpu_set_t mask;
    const double allowed = sched_getaffinity(0, sizeof mask, &mask) == 0
                               ? CPU_COUNT(&mask)
                               : sysconf(_SC_NPROCESSORS_ONLN);
    return static_cast<size_t>(std::ceil(std::min(allowed, OwnLimits().cores.value_or(allowed))));
  }();
  return cores;
}

uint64_t AvailableMemory() {
  const uint64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, OwnLimits().memory_bytes.value_or(physical));
}

void SaveAddressSpace() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

Status CheckAddressSpace(double bytes, std::string_view purpose) {
  // Room for the stacks of the threads that will do the work and store its result.
  constexpr double kStackBytes = 8 << 20;
  bytes += kStackBytes * (AvailableCores() + 4);
  // Each limit, and the field of statm that counts the pages held against it.
  for (const auto& [resource, field] : {std::pair{RLIMIT_AS, 0}, {RLIMIT_DATA, 5}}) {
    rlimit limit = {};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const double held = ReadLimit("/proc/self/statm", field).value_or(0) * sysconf(_SC_PAGESIZE);
    if (held + bytes <= limit.rlim_cur) continue;
    return Error(StatusCode::kResourceExhausted,
                 "out of memory: {} needs {:.2f} GB of address space, and ulimit allows {:.2f} GB",
                 purpose, (held + bytes) / 1e9, limit.rlim_cur / 1e9);
  }
  return OkStatus();
}

Status CheckMemory(double bytes, std::string_view purpose) {
  const double limit = AvailableMemory();
  if (bytes <= limit) return CheckAddressSpace(bytes, purpose);
  return Error(StatusCode::kResourceExhausted,
               "{} needs {:.2f} GB of memory, and this process may use {:.2f} GB", purpose,
               bytes / 1e9, limit / 1e9);
}

}  // namespace firth
