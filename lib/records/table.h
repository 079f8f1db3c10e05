// Tables as spreadsheets and people save them: TSV, CSV, or columns split by spaces.
#pragma once

#include <string>
#include <vector>

#include "lib/base/input.h"
#include "lib/records/csv_reader.h"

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

// Visits each row that has a cell. A row that cannot be read is an error.
Status ReadTable(CsvReader& reader, TableRowVisitor visit);
// The same for JSON, or with whichever of tab, semicolon, comma and bar splits most rows, or else
// with spaces. Lines that start with "# " and Excel's "sep=" line are left out.
Status ReadTable(Input& input, TableRowVisitor visit);

// Whether a cell can head a column of numbers: "n/a" and "7.3x" are faulty numbers, not names.
bool CanNameNumbers(std::string_view cell);

Status RequireUtf8(std::string_view text, const std::string& place);

}  // namespace firth
