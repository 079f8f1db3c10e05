// A Part as one RocksDB table whose values can be mapped. docs/store.md gives the layout.
#pragma once

#include <cstdint>
#include <string>

#include "lib/base/file.h"
#include "lib/space/part.h"

namespace firth {

// Each array is cut into values of at most this size, which are mapped side by side. RocksDB
// copies a value as it writes it, so this is also the memory that a writer needs.
constexpr size_t kPieceBytes = size_t{128} << 20;
// What one checksum covers, and so the least that a command verifies.
constexpr size_t kCheckedPageBytes = size_t{16} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;

// A large array starts on a huge page of its file, so that the kernel can map it with huge pages.
// From this size the padding is at most an eighth.
constexpr size_t AlignmentOf(size_t array_bytes) {
  return array_bytes >= 8 * kHugePageBytes ? kHugePageBytes : 64;
}

// No two parts' keys interleave, and all follow those of a database's plain arrays.
inline std::string KeyPrefixOf(const std::string& part) { return '~' + part + '/'; }
constexpr const char* kChecksumsName = "~checksums";
constexpr const char* kDirectoryName = "~directory";

// Makes `path` the table of a part: a hard link to the file that it was opened from if that can be
// had, and otherwise a new file.
Status WritePartFile(const fs::path& path, const std::string& name, const Part& part);

}  // namespace firth
