#include "lib/index/scoring/read_ahead.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <utility>

namespace firth {

void ReadAheadIfCold(const Vectors& vectors, std::span<const WordId> rows) {
  // Rows that were read ahead cause no faults, so one fault speaks for a number of calls.
  constexpr int kColdCalls = 64;
  thread_local long known_faults = 0;
  thread_local int cold_calls_left = 0;
  rusage usage = {};
  if (vectors.is_sparse() || getrusage(RUSAGE_THREAD, &usage) != 0) return;
  if (std::exchange(known_faults, usage.ru_majflt) != usage.ru_majflt) cold_calls_left = kColdCalls;
  if (cold_calls_left == 0) return;
  --cold_calls_left;
  const size_t page = sysconf(_SC_PAGESIZE);
  for (const WordId row : rows) {
    if (row >= vectors.rows()) continue;
    const std::span<const std::byte> bytes = std::as_bytes(vectors.DenseRow(row));
    const size_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % page;
    madvise(const_cast<std::byte*>(bytes.data()) - lead, lead + bytes.size(), MADV_WILLNEED);
  }
}

}  // namespace firth
