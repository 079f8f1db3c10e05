#pragma once

#include <rocksdb/options.h>

#include "lib/base/status.h"

namespace firth {

// The table format, checksum and compression are pinned, so that every RocksDB release that firth
// builds with opens what any other wrote. A block ends once it has `block_bytes`.
rocksdb::Options PinnedOptions(size_t block_bytes = 4096);

Status WriteResult(const rocksdb::Status& status);

}  // namespace firth
