#include "lib/text/table.h"

#include <algorithm>
#include <cmath>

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

// The cells of one line of RFC 4180, or nothing if a quote is left open. A quote counts only at the
// start of a cell. (Debian and conda-forge have no CSV library in common.)
std::optional<std::vector<std::string>> SplitCells(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (size_t at = 0; at <= line.size(); ++at) {
    while (separator != ' ' && line.substr(at).starts_with(' ')) ++at;
    std::string cell;
    for (bool again = false; line.substr(at).starts_with('"'); again = true) {
      const size_t close = line.find('"', at + 1);
      if (close == line.npos) return std::nullopt;
      cell.append(again ? 1 : 0, '"').append(line.substr(at + 1, close - at - 1));
      at = close + 1;
    }
    const size_t end = std::min(line.find(separator, at), line.size());
    cells.emplace_back(Trim(cell.append(line.substr(at, end - at))));
    at = end;
  }
  return cells;
}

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
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(kMaxTableLineBytes));
    if (!line) return OkStatus();
    if (IsRemark(*line)) continue;
    row.place = input.place();
    if (!IsValidUtf8(*line) || line->find('\0') != line->npos) {
      return Invalid("{}: this is not UTF-8 text: save the file as UTF-8", row.place);
    }
    auto cells = SplitCells(*line, separator);
    if (!cells) {
      return Invalid("{}: a quote is not closed: write a cell that is a quote as \"\"\"\"",
                     row.place);
    }
    row.cells = *std::move(cells);
    if (separator == ' ') std::erase(row.cells, "");
    const size_t all_cells = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    row.trailing_empty_cells = all_cells - row.cells.size();
    if (!row.cells.empty()) FIRTH_RETURN_IF_ERROR(visit(row));
  }
}

}  // namespace firth
