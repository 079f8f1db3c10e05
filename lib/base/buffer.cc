#include "lib/base/buffer.h"

#include <sys/mman.h>

#include <new>

#include "lib/base/rounding.h"

namespace firth {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// Linux aligns a mapping to the huge page only if its length is a multiple of one.
size_t MappedBytes(size_t bytes) { return bytes < kHugePage ? bytes : RoundUp(bytes, kHugePage); }

}  // namespace

void UnmapPages(void* pages, size_t bytes) noexcept {
  if (bytes > 0) munmap(pages, MappedBytes(bytes));
}

void* RemapPages(void* pages, size_t old_bytes, size_t new_bytes) {
  if (new_bytes == 0) {
    UnmapPages(pages, old_bytes);
    return nullptr;
  }
  const size_t length = MappedBytes(new_bytes);
  void* mapped = pages == nullptr ? mmap(nullptr, length, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                  : mremap(pages, MappedBytes(old_bytes), length, MREMAP_MAYMOVE);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (length >= kHugePage) madvise(mapped, length, MADV_HUGEPAGE);
  return mapped;
}

}  // namespace firth
