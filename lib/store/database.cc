#include "lib/store/database.h"

#include <array>
#include <bit>
#include <cstring>
#include <sstream>
#include <vector>

#include <rocksdb/db.h>
#include <rocksdb/sst_file_writer.h>

#include "lib/base/machine.h"
#include "lib/base/parallel.h"
#include "lib/store/part_file.h"
#include "lib/store/rocksdb_options.h"

namespace firth {
namespace {

static_assert(std::endian::native == std::endian::little, "stored arrays are little-endian");

// Part of the stored format. A block this size is checked and copied while it is in the cache.
constexpr size_t kStoredBlockBytes = size_t{256} << 10;
constexpr size_t kBlocksPerFile = 256;

// What RocksDB's Open functions fill in.
using OpenedDb =
    std::conditional_t<(ROCKSDB_MAJOR < 11), rocksdb::DB*, std::unique_ptr<rocksdb::DB>>;

size_t RowsPerBlock(size_t row_bytes) {
  return std::max<size_t>(1, kStoredBlockBytes / std::max<size_t>(1, row_bytes));
}

std::string BlockKey(const std::string& name, size_t block) {
  return fmt::format("{}/{:010}", name, block);
}

// The value of a key: rows [first_row, end_row) of an array, or its shape if that range is empty.
struct Entry {
  const ArrayView* array;
  uint64_t first_row = 0;
  uint64_t end_row = 0;
};
using KeyedEntry = std::pair<std::string, Entry>;

Status WriteTable(const std::string& path, std::span<const KeyedEntry> entries) {
  const rocksdb::Options options = PinnedOptions();
  // The pages stay cached: a server is about to read them.
  rocksdb::SstFileWriter writer(rocksdb::EnvOptions(options), options, nullptr, false);
  FIRTH_RETURN_IF_ERROR(WriteResult(writer.Open(path)));
  std::string value;
  for (const auto& [key, entry] : entries) {
    const ArrayView& array = *entry.array;
    const std::array<uint64_t, 2> shape = {array.rows, array.row_bytes};
    value = entry.end_row == 0 ? BytesOf(std::span<const uint64_t>(shape)) : "";
    const uint64_t run = array.stride == array.row_bytes ? entry.end_row - entry.first_row : 1;
    for (uint64_t row = entry.first_row; row < entry.end_row; row += run) {
      value.append(array.data + row * array.stride, run * array.row_bytes);
    }
    FIRTH_RETURN_IF_ERROR(WriteResult(writer.Put(key, value)));
  }
  return WriteResult(writer.Finish());
}

}  // namespace

Status WriteDatabase(const fs::path& folder, Arrays arrays, const PartMap& parts) {
  std::vector<std::string> part_names;
  for (const auto& [name, part] : parts) part_names.push_back(name);
  const std::string part_list = fmt::to_string(fmt::join(part_names, "\n"));
  if (!parts.empty()) arrays["parts"] = ViewOf(part_list);
  std::vector<KeyedEntry> entries;
  for (const auto& [name, array] : arrays) {
    entries.push_back({name, {&array}});
    const size_t step = RowsPerBlock(array.row_bytes);
    for (uint64_t row = 0; row < array.rows; row += step) {
      entries.push_back(
          {BlockKey(name, row / step), {&array, row, std::min(array.rows, row + step)}});
    }
  }
  std::ranges::sort(entries, {}, &KeyedEntry::first);

  // Tables are written directly and then moved in, which skips the write-ahead log and memtable.
  std::vector<std::string> tables(parts.size() + CeilDiv(entries.size(), kBlocksPerFile));
  FIRTH_RETURN_IF_ERROR(RunTasks(2 * AvailableCores(), tables.size(), [&](size_t i, size_t) {
    tables[i] = folder / fmt::format("table-{}", i);
    if (i < parts.size()) return WritePartFile(tables[i], part_names[i], parts.at(part_names[i]));
    const auto rest = std::span(entries).subspan((i - parts.size()) * kBlocksPerFile);
    return WriteTable(tables[i], rest.first(std::min(rest.size(), kBlocksPerFile)));
  }));
  rocksdb::Options options = PinnedOptions();
  options.create_if_missing = true;
  OpenedDb opened{};
  FIRTH_RETURN_IF_ERROR(WriteResult(rocksdb::DB::Open(options, folder, &opened)));
  const std::unique_ptr<rocksdb::DB> db(std::exchange(opened, nullptr));
  rocksdb::IngestExternalFileOptions ingest;
  ingest.move_files = true;
  ingest.write_global_seqno = false;
  FIRTH_RETURN_IF_ERROR(WriteResult(db->IngestExternalFile(tables, ingest)));
  FIRTH_RETURN_IF_ERROR(WriteResult(db->Close()));
  for (const fs::path& file : fs::directory_iterator(folder)) FIRTH_RETURN_IF_ERROR(SyncPath(file));
  return SyncPath(folder);
}

StatusOr<Database> Database::Open(const fs::path& folder) {
  Database database;
  database.folder_ = folder;
  OpenedDb opened{};
  const rocksdb::Status status = rocksdb::DB::OpenForReadOnly(PinnedOptions(), folder, &opened);
  if (!status.ok()) return database.Damaged(status.ToString());
  database.db_ = std::unique_ptr<rocksdb::DB>(std::exchange(opened, nullptr));
  return database;
}

Status Database::Damaged(std::string_view reason) const {
  return Error(StatusCode::kDataLoss, "{} is damaged or unreadable: {}", folder_.string(), reason);
}

bool Database::Has(const std::string& name) const {
  std::string shape;
  return !db_->Get({}, name, &shape).IsNotFound();
}

StatusOr<PartMap> Database::MapParts(Verification verification) const {
  std::string part_list;
  FIRTH_RETURN_IF_ERROR(Read("parts", part_list));
  std::vector<rocksdb::LiveFileMetaData> tables;
  db_->GetLiveFilesMetaData(&tables);
  PartMap parts;
  std::istringstream names(part_list);
  for (std::string name; names >> name;) {
    const std::string key = KeyPrefixOf(name) + kDirectoryName;
    const auto table = std::ranges::find(tables, key, &rocksdb::LiveFileMetaData::largestkey);
    if (table == tables.end()) return Damaged("it lacks the part " + name);
    std::string directory;
    if (const rocksdb::Status status = db_->Get({}, key, &directory); !status.ok())
      return Damaged(status.ToString());
    FIRTH_ASSIGN_OR_RETURN(
        parts[name], MapPart(folder_ / table->relative_filename, name, directory, verification));
  }
  return parts;
}

uint64_t Database::TableBytes(const std::string& part) const {
  std::vector<rocksdb::LiveFileMetaData> tables;
  db_->GetLiveFilesMetaData(&tables);
  uint64_t bytes = 0;
  for (const rocksdb::LiveFileMetaData& table : tables) {
    if (part.empty() || table.largestkey.starts_with(KeyPrefixOf(part))) bytes += table.size;
  }
  return bytes;
}

Status Database::VerifyTables() const {
  const rocksdb::Status status = db_->VerifyChecksum();
  return status.ok() ? OkStatus() : Damaged(status.ToString());
}

StatusOr<Database::Shape> Database::ShapeOf(const std::string& name) const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, name, &value);
  Shape shape{};
  if (value.size() != sizeof shape) return Damaged(name + ": " + status.ToString());
  std::memcpy(&shape, value.data(), sizeof shape);
  const double bytes = static_cast<double>(shape.rows) * shape.row_bytes;
  if (bytes > 1e8) FIRTH_RETURN_IF_ERROR(CheckMemory(bytes, folder_.string()));
  return shape;
}

Status Database::Read(const std::string& name, Matrix& matrix) const {
  FIRTH_ASSIGN_OR_RETURN(const Shape shape, ShapeOf(name));
  matrix = Matrix(shape.rows, shape.row_bytes / sizeof(float));
  const ArrayView view = ViewOf(matrix);
  return ReadInto(name,
                  {reinterpret_cast<char*>(matrix.data()), view.rows, view.row_bytes, view.stride});
}

Status Database::ReadInto(const std::string& name, const RowsOf<char>& target) const {
  FIRTH_ASSIGN_OR_RETURN(const Shape shape, ShapeOf(name));
  if (shape.rows != target.rows || shape.row_bytes != target.row_bytes) {
    return Damaged(name + " has the wrong shape");
  }
  const size_t step = RowsPerBlock(target.row_bytes);
  const auto read_block = [&](size_t block) {
    rocksdb::PinnableSlice value;
    const rocksdb::Status status =
        db_->Get({}, db_->DefaultColumnFamily(), BlockKey(name, block), &value);
    const size_t rows = std::min(step, target.rows - block * step);
    if (!status.ok()) return Damaged(status.ToString());
    if (value.size() != rows * target.row_bytes) return Damaged(name + " has a short block");
    const size_t run = target.stride == target.row_bytes ? rows : 1;
    for (size_t row = 0; row < rows; row += run) {
      std::memcpy(target.data + (block * step + row) * target.stride,
                  value.data() + row * target.row_bytes, run * target.row_bytes);
    }
    return OkStatus();
  };
  // Threads take long runs of blocks, so that they do not wait for the same huge page.
  constexpr size_t kRun = 64;
  const size_t blocks = CeilDiv(target.rows, step);
  return RunTasks(AvailableCores(), CeilDiv(blocks, kRun), [&](size_t task, size_t) {
    for (size_t block = task * kRun; block < std::min(blocks, (task + 1) * kRun); ++block) {
      FIRTH_RETURN_IF_ERROR(read_block(block));
    }
    return OkStatus();
  });
}

}  // namespace firth
