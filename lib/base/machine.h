// What this process may use, which in a container is less than what the host has.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "lib/base/status.h"

namespace firth {

struct CgroupLimits {
  std::optional<double> cores;
  std::optional<uint64_t> memory_bytes;
};

// The tightest limits of `group` and its ancestors under `root`, for cgroups v1 and v2.
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root,
                              const std::filesystem::path& group);

// The cores in the affinity mask, or the CPU quota rounded up if that is less.
size_t AvailableCores();

// The machine's memory in bytes, or the container's limit if that is less.
uint64_t AvailableMemory();

// If the address space is limited, keeps malloc from reserving 64 MB of it for each thread, so
// that what CheckAddressSpace finds free stays so. Call it before starting threads.
void SaveAddressSpace();

// RESOURCE_EXHAUSTED if `bytes` more would pass the limit that ulimit -v or -d sets.
Status CheckAddressSpace(double bytes, std::string_view purpose);
// The same, and also if `bytes` exceed AvailableMemory.
Status CheckMemory(double bytes, std::string_view purpose);

}  // namespace firth
