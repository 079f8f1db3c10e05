#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/records/chunk.h"
#include "lib/records/fields.h"
#include "lib/records/json_fields.h"
#include "lib/records/tally.h"

namespace firth {

// Turns chunks into records. Plain text and cells may hold stray bytes that are not UTF-8.
class RecordParser {
 public:
  explicit RecordParser(const RecordSource& source);

  Status Parse(const Chunk& chunk, RecordVisitor visit);

  Tally tally;

 private:
  // Each fills in `record_`, and gives whether it had a text field.
  StatusOr<bool> FillFromJson(std::string_view json);
  bool FillFromCells(const Chunk& chunk, size_t row);

  void RemoveMarkup(const FileLayout& file);
  // Counts what the record lacks, and gives whether it is worth a visit.
  bool Count(const FileLayout& file, bool has_text);

  const RecordSource& source_;
  const Fields fields_;
  JsonFields json_;
  uint64_t listed_ = 0;
  std::vector<std::optional<size_t>> columns_;  // Of each field, in the chunk's file.
  std::vector<std::string> page_cells_;
  std::vector<std::string> texts_;  // Those of the record's that are not in the chunk as they are.
  Record record_;
};

}  // namespace firth
