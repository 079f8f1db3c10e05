#include "lib/records/json_table.h"

#include <algorithm>
#include <optional>

#include "lib/records/cutters.h"
#include "lib/records/json_fields.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

class JsonTableReader {
 public:
  explicit JsonTableReader(TableRowVisitor visit) : visit_(visit) {}

  Status Add(std::string_view json, const std::string& place) {
    std::vector<std::string> names;
    lister_.ListNames(json, [&](const std::string& path, bool array_of_objects) {
      if (!array_of_objects && (names.empty() || names.back() != path)) names.push_back(path);
    });
    if (!fields_) FIRTH_RETURN_IF_ERROR(Begin(names, place));
    JsonFields& fields = *fields_;
    FIRTH_RETURN_IF_ERROR(At(place, fields.Parse(json)));
    for (const std::string& name : names) {
      if (std::ranges::count(keys_, FieldKey(name)) == 0)
        return Invalid("{}: the first record has no field {}, and it names the columns", place,
                       Quoted(name));
    }
    TableRow row{.place = place};
    for (size_t field = 0; field < keys_.size(); ++field) {
      if (fields[field].items.empty()) row.cells.emplace_back();
      for (const JsonFields::Item& item : fields[field].items)
        row.cells.emplace_back(Trim(item.text));
    }
    for (; !row.cells.empty() && row.cells.back().empty(); row.cells.pop_back())
      ++row.trailing_empty_cells;
    return row.cells.empty() ? OkStatus() : visit_(row);
  }

 private:
  Status Begin(const std::vector<std::string>& names, const std::string& place) {
    constexpr size_t kMostColumns = 1000;
    if (names.size() > kMostColumns)
      return Invalid("{}: a table in JSON has at most {} fields: save it as CSV", place,
                     kMostColumns);
    for (const std::string& name : names) keys_.push_back(FieldKey(name));
    if (names.empty()) keys_ = {"items"};
    fields_.emplace(keys_, 0);
    return names.empty() ? OkStatus() : visit_({.cells = names, .place = place});
  }

  TableRowVisitor visit_;
  JsonFields lister_{{"items"}, 0};
  std::vector<std::string> keys_;
  std::optional<JsonFields> fields_;
};

}  // namespace

Status ForEachJsonValue(
    Input& input, DocumentLayout format,
    absl::FunctionRef<Status(std::string_view json, const std::string& place)> visit) {
  const auto consume = [&](const Chunk& chunk) {
    for (size_t row = 0; row < chunk.records.size(); ++row) {
      const std::string place = fmt::format("{}:{}", input.name(), chunk.records[row].line);
      const std::string_view value = chunk.Cell(row, 0);
      // An id may be a number, which no document is.
      FIRTH_RETURN_IF_ERROR(ParseNumber<double>(Trim(value))
                                ? visit(fmt::format("[{}]", value), place)
                                : visit(value, place));
    }
    return OkStatus();
  };
  const RecordSource source;
  Tally tally(source);
  ChunkWriter chunks(source, {.name = input.name(), .format = format}, tally, consume);
  FIRTH_RETURN_IF_ERROR(format == DocumentLayout::kJson ? CutJsonValues(input, "", chunks)
                                                        : CutLines(input, false, chunks));
  return chunks.Finish();
}

Status ReadJsonTable(Input& input, DocumentLayout format, TableRowVisitor visit) {
  JsonTableReader reader(visit);
  return ForEachJsonValue(input, format, [&](std::string_view json, const std::string& place) {
    return reader.Add(json, place);
  });
}

}  // namespace firth
