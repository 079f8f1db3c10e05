#include "lib/text/table.h"

#include <algorithm>
#include <cmath>

#include <absl/cleanup/cleanup.h>
#include <csv.h>

#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kMaxTableLineBytes = size_t{1} << 28;

bool IsRemark(std::string_view line) { return line.starts_with("# ") || line.starts_with("sep="); }

char ChooseSeparator(std::string_view sample) {
  std::vector<std::string_view> lines;
  for (size_t start = 0; start < sample.size() && lines.size() < 100;) {
    const size_t end = std::min(sample.find_first_of("\r\n", start), sample.size());
    const std::string_view line = sample.substr(start, end - start);
    if (!Trim(line).empty() && !IsRemark(line)) lines.push_back(line);
    start = end + 1;
  }
  for (const char separator : {'\t', ';', ',', '|'}) {
    const size_t holding = std::ranges::count_if(
        lines, [&](std::string_view line) { return Trim(line).find(separator) != line.npos; });
    if (2 * holding >= lines.size() && holding > 0) return separator;
  }
  return ' ';
}

struct PartialRow {
  std::vector<std::string> cells;
  bool complete = false;
};

void AddCell(void* text, size_t size, void* row) {
  static_cast<PartialRow*>(row)->cells.emplace_back(Trim({static_cast<char*>(text), size}));
}

void EndRow(int /*terminator*/, void* row) { static_cast<PartialRow*>(row)->complete = true; }

}  // namespace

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

Status ReadTable(Input& input, absl::FunctionRef<Status(const TableRow&)> visit) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view sample, input.Peek(1 << 16));
  const char separator = ChooseSeparator(sample);
  TableRow row;
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const absl::Cleanup release = [&] { csv_free(&parser); };
  csv_set_delim(&parser, separator);
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(kMaxTableLineBytes));
    if (!line) return OkStatus();
    if (IsRemark(*line)) continue;
    row.place = input.place();
    if (!IsValidUtf8(*line) || line->find('\0') != line->npos) {
      return Invalid("{}: this is not UTF-8 text: save the file as UTF-8", row.place);
    }
    PartialRow parsed;
    csv_parse(&parser, line->data(), line->size(), AddCell, EndRow, &parsed);
    csv_parse(&parser, "\n", 1, AddCell, EndRow, &parsed);
    if (!parsed.complete) {
      return Invalid("{}: a quote is not closed: write a cell that is a quote as \"\"\"\"",
                     row.place);
    }
    row.cells = std::move(parsed.cells);
    if (separator == ' ') std::erase(row.cells, "");
    const size_t all_cells = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    row.trailing_empty_cells = all_cells - row.cells.size();
    if (!row.cells.empty()) FIRTH_RETURN_IF_ERROR(visit(row));
  }
}

}  // namespace firth
