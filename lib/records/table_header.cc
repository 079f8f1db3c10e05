#include "lib/records/table_header.h"

#include <algorithm>
#include <set>

#include "lib/records/csv_reader.h"
#include "lib/records/fields.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// Titles and notes above a header take no more rows than this.
constexpr size_t kHeaderRows = 20;

bool IsNumberCell(const std::string& cell) { return ParseNumber<double>(cell).has_value(); }

bool IsUsualColumnName(const std::string& cell) {
  static const std::set<std::string> kNames = {
      "id",          "_id",      "text",  "title",    "body",   "content",
      "description", "name",     "label", "comment",  "review", "sku",
      "url",         "sentence", "query", "abstract", "doc_id", "docid"};
  return cell.size() < 20 && kNames.contains(FieldKey(cell));
}

bool MayBeColumnName(std::string_view cell) {
  return cell.size() <= 40 && std::ranges::count(cell, ' ') <= 3 && !cell.ends_with('.') &&
         !ParseNumber<double>(cell);
}

bool MayBeHeader(const SampledRow& row) { return std::ranges::all_of(row.cells, MayBeColumnName); }

// Spares prose the cost of being split in four ways.
bool HasLineLikeHeader(std::string_view text) {
  for (size_t lines = 0; lines < 5 && !text.empty(); ++lines) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text = Trim(text.substr(line.size()));
    for (size_t cells = 1;; ++cells) {
      const size_t end = line.find_first_of("\t;,|");
      if (!MayBeColumnName(line.substr(0, end)) || (end == line.npos && cells == 1)) break;
      if (end == line.npos) return true;
      line.remove_prefix(end + 1);
    }
  }
  return false;
}

// The first row that fills most of the table's width: those above it are titles.
size_t FirstFullRow(const TableSample& sample) {
  size_t filled = 0;
  for (const SampledRow& row : sample.rows) {
    if (row.cells.size() == sample.width) filled = std::max(filled, row.filled);
  }
  for (size_t i = 0; i < std::min(kHeaderRows, sample.rows.size()); ++i) {
    if (sample.rows[i].filled > 1 && sample.rows[i].filled + 1 >= filled) return i;
  }
  return 0;
}

// Names above regular rows, and either a usual name among them or a number below them.
bool ShowsHeader(const TableSample& sample, size_t header) {
  const auto below = std::span(sample.rows).subspan(header + 1);
  const SampledRow& row = sample.rows[header];
  const auto regular = static_cast<size_t>(std::ranges::count_if(
      below, [&](const SampledRow& other) { return other.cells.size() == row.cells.size(); }));
  // The first record may be longer than the sample.
  if (below.empty()) return std::ranges::count_if(row.cells, IsUsualColumnName) > 1;
  if (row.filled < 2 || 5 * regular < 4 * below.size() || !MayBeHeader(row)) return false;
  return std::ranges::any_of(row.cells, IsUsualColumnName) ||
         std::ranges::any_of(below[0].cells, IsNumberCell);
}

void SetHeader(const TableSample& sample, size_t header, FileLayout& file) {
  const SampledRow& row = sample.rows[header];
  file.separator = sample.separator;
  file.header_line = row.line;
  file.columns = row.cells;
  // R's write.table gives the rows names, and their column none.
  const auto below = std::span(sample.rows).subspan(header + 1);
  const auto one_more = [&](const SampledRow& other) {
    return other.filled == row.cells.size() + 1;
  };
  if (below.size() > 1 && row.filled > 1 && std::ranges::all_of(below, one_more))
    file.columns.insert(file.columns.begin(), "");
}

// Looks for the row that names the most of the wanted fields.
bool FindNamedHeader(const std::vector<TableSample>& samples, const Fields& fields, bool certain,
                     FileLayout& file) {
  std::set<std::string_view> wanted;
  for (size_t field = 0; field < fields.size(); ++field) {
    const std::string_view key = fields.Key(field, DocumentLayout::kCsv);
    if (!key.empty() && !ParseNumber<size_t>(key) && (certain || !fields.Flag(field).empty()))
      wanted.insert(key);
  }
  std::pair<ptrdiff_t, bool> best;  // A title may be a field's name, but it is one cell.
  for (const TableSample& sample : samples) {
    for (size_t i = 0; i < std::min(kHeaderRows, sample.rows.size()); ++i) {
      const SampledRow& row = sample.rows[i];
      const std::pair score(std::ranges::count_if(wanted,
                                                  [&](std::string_view key) {
                                                    return std::ranges::any_of(
                                                        row.cells, [&](const std::string& cell) {
                                                          return cell.size() < 200 &&
                                                                 FieldKey(cell) == key;
                                                        });
                                                  }),
                            row.filled > 1);
      if (score.first == 0 || score <= best) continue;
      best = score;
      SetHeader(sample, i, file);
      if (row.filled > 1) break;
    }
  }
  return best.first > 0;
}

}  // namespace

StatusOr<bool> FindTableHeader(Input& input, const RecordSource& source, bool certain,
                               FileLayout& file) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input.Peek(4096));
  if (!certain && source.text_fields.empty() && !HasLineLikeHeader(start)) return false;
  FIRTH_ASSIGN_OR_RETURN(const std::vector<TableSample> samples, SampleTable(input));
  if (FindNamedHeader(samples, Fields(source), certain, file)) return true;
  const bool one_column = samples[0].SplitShare() < 0.5 || samples[0].RegularShare() < 0.5;
  // Text seldom has a tab, so splitting at tabs leaves one column whole.
  const TableSample& sample =
      one_column ? *std::ranges::find(samples, '\t', &TableSample::separator) : samples[0];
  if (sample.rows.empty()) return false;
  const size_t first = FirstFullRow(sample);
  const SampledRow& row = sample.rows[first];
  const bool numbered = std::ranges::any_of(source.text_fields, IsNumberCell);
  if (!certain && !ShowsHeader(sample, first) && (!numbered || one_column)) return false;
  const bool must_be_named = !numbered && !one_column;
  if (ShowsHeader(sample, first) ||
      (MayBeHeader(row) && (must_be_named || std::ranges::any_of(row.cells, IsUsualColumnName)))) {
    SetHeader(sample, first, file);
    return true;
  }
  file.separator = sample.separator;
  for (size_t column = 1; column <= (one_column ? 1 : sample.width); ++column)
    file.columns.push_back(std::to_string(column));
  return true;
}

}  // namespace firth
