#include "lib/records/table.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/records/identify.h"
#include "lib/records/json_table.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {

StatusOr<double> TableRow::Number(size_t column) const {
  std::string text = column < cells.size() ? cells[column] : "";
  if (const size_t comma = text.find(','); comma != text.npos) {
    if (text.size() - comma == 4 && !text.starts_with("0,")) {
      return Invalid("{}: {} is ambiguous: write it without a comma", place, Quoted(text));
    }
    text[comma] = '.';
  }
  const std::optional<double> number = ParseNumber<double>(text);
  if (number && std::isfinite(*number)) return *number;
  return Invalid("{}: expected a number in column {}, found {}", place, column + 1,
                 Quoted(column < cells.size() ? cells[column] : ""));
}

Status ReadTable(CsvReader& reader, TableRowVisitor visit) {
  TableRow row;
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const bool more, reader.Next());
    if (!more) return OkStatus();
    row.place = fmt::format("{}:{}", reader.file(), reader.line());
    if (reader.broken()) return Invalid("{}: {}", row.place, kOpenQuote);
    row.cells.assign(reader.cells().begin(), reader.cells().begin() + reader.filled());
    row.trailing_empty_cells = reader.cells().size() - reader.filled();
    for (const std::string& cell : row.cells) FIRTH_RETURN_IF_ERROR(RequireUtf8(cell, row.place));
    FIRTH_RETURN_IF_ERROR(visit(row));
  }
}

Status ReadTable(Input& input, TableRowVisitor visit) {
  FIRTH_ASSIGN_OR_RETURN(const auto json, IdentifyJson(input));
  if (json) return ReadJsonTable(input, *json, visit);
  FIRTH_ASSIGN_OR_RETURN(const std::vector<TableSample> samples, SampleTable(input));
  CsvReader reader(input, samples[0].SplitShare() >= 0.5 ? samples[0].separator : ' ');
  return ReadTable(reader, visit);
}

bool CanNameNumbers(std::string_view cell) {
  static const std::set<std::string> kMissing = {"n/a",  "na",  "n.a.",    "nan",     "null",
                                                 "none", "nil", "missing", "unknown", "inf"};
  return !cell.empty() && cell.find_first_of("0123456789.,+-?") != 0 && !cell.starts_with("#N") &&
         !cell.ends_with('!') && !kMissing.contains(Normalize(cell));
}

Status RequireUtf8(std::string_view text, const std::string& place) {
  if (IsValidUtf8(text) && text.find('\0') == text.npos) return OkStatus();
  return Invalid("{}: this is not UTF-8 text: save the file as UTF-8", place);
}

}  // namespace firth
