// Tables as spreadsheets and people save them: TSV, CSV, or columns split by spaces.
#pragma once

#include <string>
#include <vector>

#include "lib/base/input.h"

namespace firth {

struct TableRow {
  std::vector<std::string> cells;  // Trimmed, valid UTF-8, without empty ones at the end.
  std::string place;               // "FILE:LINE"
  size_t trailing_empty_cells = 0;

  // The finite number in a cell. "0,5" is a half, and "1,500",
  // which could be either of two numbers, is an error.
  StatusOr<double> Number(size_t column) const;
};

using TableRowVisitor = absl::FunctionRef<Status(const TableRow&)>;

// Visits each row that has a cell. Lines that start with "# " and Excel's "sep=" line are left out.
// A row that cannot be read is an error.
Status ReadTable(Input& input, char separator, TableRowVisitor visit);
// The same with whichever of tab, semicolon, comma and bar splits most rows, or else with spaces.
Status ReadTable(Input& input, TableRowVisitor visit);

Status RequireUtf8(std::string_view text, const std::string& place);

}  // namespace firth
