#include "lib/store/rocksdb_options.h"

#include <rocksdb/env.h>
#include <rocksdb/table.h>

namespace firth {
namespace {

// A log file would be a write to a store that may be read-only.
class SilentLogger : public rocksdb::Logger {
  using rocksdb::Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

}  // namespace

rocksdb::Options PinnedOptions(size_t block_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;
  table.checksum = rocksdb::kCRC32c;
  table.block_size = block_bytes;
  table.no_block_cache = true;
  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kNoCompression;
  options.db_host_id = "";  // By default each table would name the machine that wrote it.
  options.disable_auto_compactions = true;
  options.allow_fallocate = false;
  options.advise_random_on_open = false;
  options.max_file_opening_threads = 1;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kAbsoluteConsistency;
  options.bytes_per_sync = size_t{4} << 20;
  options.info_log = std::make_shared<SilentLogger>();
  return options;
}

Status WriteResult(const rocksdb::Status& status) {
  if (status.ok()) return OkStatus();
  return Error(status.IsNoSpace() ? StatusCode::kResourceExhausted : StatusCode::kUnavailable,
               "cannot write to the store: {}", status.ToString());
}

}  // namespace firth
