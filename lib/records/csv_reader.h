// Rows of CSV and TSV, through libcsv.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/input.h"

struct csv_parser;

namespace firth {

// Quotes are read by RFC 4180. A row that breaks its rules, as with 5" disk, is read as one line in
// which such quotes are text, so that no stray quote swallows the rows below it.
class CsvReader {
 public:
  CsvReader(Input& input, char separator);
  CsvReader(const CsvReader&) = delete;
  ~CsvReader();

  // Moves to the next row that has a cell or is broken. False at the end.
  StatusOr<bool> Next();

  // Trimmed. They last until Next.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // How many cells there are without the empty ones at the end.
  size_t filled() const { return filled_; }
  // Whether a quote is left open, in which case there are no cells.
  bool broken() const { return broken_; }
  const std::string& file() const { return input_.name(); }
  uint64_t line() const { return line_; }

  // Whether lines that start with "# " or with Excel's "sep=" are left out.
  bool skip_remarks = true;

 private:
  enum class Quotes : uint8_t { kStrict, kLenient, kText };

  // Consumes a row if it can be read that way.
  StatusOr<bool> TryRow(Quotes quotes);

  Input& input_;
  const char separator_;
  std::unique_ptr<csv_parser> parser_;
  std::string text_;
  std::vector<size_t> ends_;
  bool row_ended_ = false;
  std::vector<std::string_view> cells_;
  size_t filled_ = 0;
  bool broken_ = false;
  uint64_t line_ = 0;
  uint64_t lines_read_ = 0;
};

constexpr std::string_view kOpenQuote =
    R"(a quote is not closed: write a cell that is a quote as """")";

struct SampledRow {
  std::vector<std::string> cells;
  size_t filled = 0;
  uint64_t line = 0;
};

// The start of a table, as one separator splits it.
struct TableSample {
  char separator = 0;
  std::vector<SampledRow> rows;
  size_t width = 1;  // The commonest number of cells above one.

  // The share of the rows that have several cells.
  double SplitShare() const;
  // The share that have `width` cells.
  double RegularShare() const;
};

// The first rows by each of tab, semicolon, comma and bar, the most regular first. It consumes
// nothing.
StatusOr<std::vector<TableSample>> SampleTable(Input& input);

}  // namespace firth
