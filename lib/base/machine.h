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

// RESOURCE_EXHAUSTED if `bytes` exceed AvailableMemory.
Status CheckMemory(double bytes, std::string_view purpose);

}  // namespace firth
