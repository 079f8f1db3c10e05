#include "lib/records/csv_reader.h"

#include <algorithm>
#include <map>

#include <csv.h>

#include "lib/records/chunk.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// A quote that is still open after this many bytes was never meant to be closed.
constexpr size_t kMaxQuotedLinesBytes = size_t{16} << 20;

TableSample SampleRows(std::string_view text, bool whole, char separator) {
  constexpr size_t kSampledRows = 100;
  TableSample sample{separator};
  Input input = InputOf("", text);
  CsvReader reader(input, separator);
  std::map<size_t, size_t> widths;
  while (sample.rows.size() < kSampledRows && reader.Next().value_or(false)) {
    // The sample may end inside a quoted text, whose lines are no rows.
    if (reader.broken() && !whole) break;
    if (reader.broken()) continue;
    const size_t width = reader.cells().size();
    sample.rows.push_back(
        {{reader.cells().begin(), reader.cells().end()}, reader.filled(), reader.line()});
    if (reader.filled() > 1 && ++widths[width] >= widths[sample.width]) sample.width = width;
  }
  return sample;
}

}  // namespace

CsvReader::CsvReader(Input& input, char separator)
    : input_(input), separator_(separator), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
  csv_set_blk_size(parser_.get(), size_t{1} << 16);
}

CsvReader::~CsvReader() { csv_free(parser_.get()); }

StatusOr<bool> CsvReader::TryRow(Quotes quotes) {
  constexpr unsigned char kNeverInUtf8 = 0xFF;
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  csv_set_opts(parser_.get(), CSV_REPALL_NL | (quotes == Quotes::kStrict ? CSV_STRICT : 0));
  csv_set_quote(parser_.get(), quotes == Quotes::kText ? kNeverInUtf8 : CSV_QUOTE);
  text_.clear();
  ends_.clear();
  row_ended_ = false;
  const auto feed = [&](std::string_view bytes) {
    const auto on_cell = [](void* cell, size_t size, void* context) {
      CsvReader& self = *static_cast<CsvReader*>(context);
      self.ends_.push_back(self.text_.append(static_cast<const char*>(cell), size).size());
    };
    const auto on_row = [](int, void* self) { static_cast<CsvReader*>(self)->row_ended_ = true; };
    return csv_parse(parser_.get(), bytes.data(), bytes.size(), on_cell, on_row, this) ==
           bytes.size();
  };
  size_t size = 0;
  uint64_t lines = 0;
  for (; !row_ended_; ++lines) {
    if (lines > 0 && (quotes != Quotes::kStrict || size > kMaxQuotedLinesBytes)) return false;
    FIRTH_ASSIGN_OR_RETURN(const std::string_view line, input_.PeekLine(size, kMaxRecordBytes));
    if (line.size() == kMaxRecordBytes) return RecordTooLong(input_.name(), line_);
    if (line.empty() || !feed(WithoutLineEnding(line)) || !feed("\n")) return false;
    size += line.size();
  }
  // Programs write TSV without quoting, so a quote may open one row and another close a later one.
  if (lines > 1 && separator_ == '\t' && text_.find('\t') != text_.npos) return false;
  input_.Skip(size);
  lines_read_ += lines;
  return true;
}

StatusOr<bool> CsvReader::Next() {
  for (filled_ = 0, broken_ = false; filled_ == 0 && !broken_;) {
    cells_.clear();
    line_ = lines_read_ + 1;
    FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input_.Peek(4));
    if (start.empty()) return false;
    const bool remark = skip_remarks && (start.starts_with("# ") || start == "sep=");
    bool read = false;
    for (const Quotes quotes :
         {Quotes::kStrict, separator_ == '\t' ? Quotes::kText : Quotes::kLenient}) {
      if (read || remark) break;
      FIRTH_ASSIGN_OR_RETURN(read, TryRow(quotes));
    }
    if (!read) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view line, input_.PeekLine(0, kMaxRecordBytes));
      input_.Skip(line.size());
      ++lines_read_;
      broken_ = !remark;
      continue;
    }
    for (size_t begin = 0; const size_t end : ends_) {
      const std::string_view cell = Trim(std::string_view(text_).substr(begin, end - begin));
      begin = end;
      if (separator_ != ' ' || !cell.empty()) cells_.push_back(cell);
      if (!cell.empty()) filled_ = cells_.size();
    }
  }
  return true;
}

double TableSample::SplitShare() const {
  return std::ranges::count_if(rows, [](const SampledRow& row) { return row.filled > 1; }) /
         std::max<double>(rows.size(), 1);
}

double TableSample::RegularShare() const {
  const auto regular = [&](const SampledRow& row) { return row.cells.size() == width; };
  return width == 1 ? 0 : std::ranges::count_if(rows, regular) / static_cast<double>(rows.size());
}

StatusOr<std::vector<TableSample>> SampleTable(Input& input) {
  constexpr size_t kSampleBytes = size_t{1} << 18;
  FIRTH_ASSIGN_OR_RETURN(std::string_view text, input.Peek(kSampleBytes));
  const bool whole = text.size() < kSampleBytes;
  if (!whole) text = text.substr(0, text.find_last_of("\r\n"));
  std::vector<TableSample> samples;
  for (const char separator : {'\t', ';', ',', '|'})
    samples.push_back(SampleRows(text, whole, separator));
  std::ranges::stable_sort(samples, std::greater(), [](const TableSample& sample) {
    return sample.SplitShare() + sample.RegularShare();
  });
  return samples;
}

}  // namespace firth
