// Records that have been cut from a file and not yet parsed, so that threads can parse them apart.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/records/records.h"

namespace firth {

constexpr size_t kMaxRecordBytes = size_t{1} << 28;
constexpr size_t kChunkBytes = size_t{1} << 18;

inline Status RecordTooLong(const std::string& file, uint64_t line) {
  return Invalid("{}:{}: the record is longer than the limit of {} bytes", file, line,
                 kMaxRecordBytes);
}

// What a file was taken for.
struct FileLayout {
  std::string name;
  uint64_t number = 0;                            // Its place among the files.
  DocumentLayout format = DocumentLayout::kAuto;  // Never kAuto once the file is read.
  // The names of a table's or an article's cells. Other records are one cell.
  std::vector<std::string> columns;
  char separator = 0;
  uint64_t header_line = 0;  // 0 for a table without a header.
};

struct Chunk {
  struct Entry {
    uint64_t line;
    uint64_t index;  // As in a Record.
  };

  size_t width() const { return cell_ends.size() / records.size(); }
  std::string_view Cell(size_t record, size_t column) const {
    const size_t cell = record * width() + column;
    const size_t begin = cell == 0 ? 0 : cell_ends[cell - 1];
    return std::string_view(text).substr(begin, cell_ends[cell] - begin);
  }

  std::shared_ptr<const FileLayout> file;
  std::string text;
  std::vector<size_t> cell_ends;
  std::vector<Entry> records;  // At least one.
  bool continues = false;      // The last record is plain text that goes on in the next chunk.
};

using ChunkVisitor = absl::FunctionRef<Status(Chunk)>;

}  // namespace firth
