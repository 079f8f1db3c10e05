#include "lib/records/records.h"

#include <deque>

#include "lib/records/read_chunks.h"
#include "lib/records/record_parser.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

Status VisitAsUtf8(Record record, RecordVisitor visit) {
  std::deque<std::string> repaired;
  const auto repair = [&](std::string_view& text) {
    if (!IsValidUtf8(text)) text = repaired.emplace_back(ReplaceInvalidUtf8(text));
  };
  for (std::string_view& text : record.texts) repair(text);
  // Ids that differ only in a bad byte must stay apart.
  for (std::string_view* name : {&record.own_id, &record.file})
    *name = repaired.emplace_back(EscapeInvalidUtf8(*name));
  for (FieldValue& value : record.kept) {
    for (Scalar& item : value.items) item.text = ReplaceInvalidUtf8(item.text);
  }
  return visit(record);
}

}  // namespace

std::string Record::Place() const {
  return line == 0 ? std::string(file) : fmt::format("{}:{}", file, line);
}

std::string Record::Id() const {
  if (!own_id.empty()) return std::string(own_id);
  return index == 0 ? Place() : fmt::format("{}#{}", file, index);
}

Status ReadRecords(const RecordSource& source, Reporter& reporter, RecordVisitor visit) {
  RecordParser parser(source);
  FIRTH_RETURN_IF_ERROR(ReadChunks(source, false, parser.tally, [&](const Chunk& chunk) {
    if (IsValidUtf8(chunk.text) && IsValidUtf8(chunk.file->name)) return parser.Parse(chunk, visit);
    return parser.Parse(chunk, [&](const Record& record) { return VisitAsUtf8(record, visit); });
  }));
  return parser.tally.Conclude(reporter);
}

Status ReadFirstRecords(const RecordSource& source, uint64_t count, Reporter& reporter,
                        RecordVisitor visit) {
  RecordParser parser(source);
  bool continued = false;
  const auto visit_starts = [&](const Record& record) {
    return std::exchange(continued, record.continues) ? OkStatus() : VisitAsUtf8(record, visit);
  };
  const Status status = ReadChunks(source, true, parser.tally, [&](const Chunk& chunk) {
    return parser.tally.records < count ? parser.Parse(chunk, visit_starts)
                                        : absl::CancelledError();
  });
  if (!absl::IsCancelled(status)) FIRTH_RETURN_IF_ERROR(status);
  if (!status.ok()) reporter.Note("only the start of the input was read");
  return parser.tally.Conclude(reporter, status.ok());
}

}  // namespace firth
