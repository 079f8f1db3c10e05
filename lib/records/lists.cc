#include "lib/records/lists.h"

#include <algorithm>
#include <set>

#include "lib/records/csv_reader.h"
#include "lib/records/fields.h"
#include "lib/records/identify.h"
#include "lib/records/json_fields.h"
#include "lib/records/json_table.h"
#include "lib/records/table.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

using CellsVisitor =
    absl::FunctionRef<Status(std::span<const std::string> cells, const std::string& place)>;
using Columns = std::vector<ColumnNames>;

// Picks the columns out of JSON: an object's fields by name, or an array's items in order.
class JsonColumns {
 public:
  explicit JsonColumns(const Columns& columns) : columns_(columns), json_(Keys(columns), 0) {}

  // A column that is missing is empty.
  StatusOr<std::vector<std::string>> Cells(std::string_view value) {
    FIRTH_RETURN_IF_ERROR(json_.Parse(value));
    std::vector<std::string> cells(columns_.size());
    for (size_t column = 0, key = 0; column < cells.size(); ++column) {
      for (size_t name = 0; name < columns_[column].size(); ++name, ++key) {
        const auto& items = json_[json_.was_object() ? key : 0].items;
        if (items.size() > (json_.was_object() ? 1 : cells.size()))
          return Invalid("expected one {}, found a list", columns_[column][0]);
        const size_t item = json_.was_object() ? 0 : column;
        if (cells[column].empty() && item < items.size()) cells[column] = Trim(items[item].text);
      }
    }
    return cells;
  }

 private:
  static std::vector<std::string> Keys(const Columns& columns) {
    std::vector<std::string> keys;
    for (const ColumnNames& names : columns) keys.insert(keys.end(), names.begin(), names.end());
    return keys;
  }

  const Columns& columns_;
  JsonFields json_;
};

// Where a row names each column, if it names them all.
std::optional<std::vector<size_t>> NamedPlaces(const SampledRow& row, const Columns& columns) {
  std::vector<size_t> places;
  for (const ColumnNames& names : columns) {
    const auto named = std::ranges::find_if(row.cells, [&](const std::string& cell) {
      std::string key = FieldKey(cell);
      std::ranges::replace(key, '-', '_');
      std::ranges::replace(key, ' ', '_');
      return std::ranges::count(names, key) + std::ranges::count(names, FieldKey(cell)) > 0;
    });
    if (named == row.cells.end()) return std::nullopt;
    places.push_back(named - row.cells.begin());
  }
  return places;
}

bool IsNamedTable(const Input& input) {
  const std::string extension = ExtensionOf(input.name());
  return extension == "csv" || extension == "tsv";
}

bool IsNumber(std::string_view cell) { return ParseNumber<double>(cell).has_value(); }

// A list's items may hold commas, so only a tab, or a count after each of them, makes it a table.
bool ShowsColumns(const TableSample& sample) {
  const auto counted = [&](const SampledRow& row) {
    return &row == sample.rows.data() || (row.filled > 1 && IsNumber(row.cells[row.filled - 1]));
  };
  if (sample.separator == '\t') return sample.SplitShare() > 0;
  return sample.rows.size() > 1 && std::ranges::all_of(sample.rows, counted);
}

struct ListHeader {
  char separator;
  uint64_t line;
  std::vector<size_t> places;
};

// Alone in a plain list, below its first row or beside a count, "word" is a word and no header.
std::optional<ListHeader> FindListHeader(const std::vector<TableSample>& samples,
                                         const Columns& columns, bool named_table) {
  constexpr size_t kTitleRows = 5;
  for (const TableSample& sample : samples) {
    for (size_t i = 0; i < std::min(kTitleRows, sample.rows.size()); ++i) {
      const SampledRow& row = sample.rows[i];
      const bool below_titles = i == 0 || (sample.rows[i - 1].filled == 1 && row.filled > 1);
      const bool like_table = named_table || (row.filled > 1 && sample.RegularShare() >= 0.5);
      if (!below_titles || !like_table || std::ranges::any_of(row.cells, IsNumber)) continue;
      if (const auto places = NamedPlaces(row, columns))
        return {{sample.separator, row.line, *places}};
    }
  }
  return std::nullopt;
}

Status VisitLines(Input& input, CellsVisitor visit) {
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(kMaxRecordBytes));
    if (!line) return OkStatus();
    FIRTH_RETURN_IF_ERROR(RequireUtf8(*line, input.place()));
    const std::string cell(Trim(WithoutByteOrderMark(*line)));
    FIRTH_RETURN_IF_ERROR(visit(std::span(&cell, 1), input.place()));
  }
}

enum class Items : uint8_t { kShort, kTexts };

Status VisitTable(Input& input, const Columns& columns, Items items, CellsVisitor visit) {
  FIRTH_ASSIGN_OR_RETURN(const std::vector<TableSample> samples, SampleTable(input));
  const TableSample& best = samples[0];
  const std::optional<ListHeader> header = FindListHeader(samples, columns, IsNamedTable(input));
  char separator = best.SplitShare() >= 0.5 ? best.separator : columns.size() > 1 ? ' ' : '\t';
  if (header) {
    separator = header->separator;
  } else if (columns.size() == 1) {
    if (!IsNamedTable(input) && (items == Items::kTexts || !ShowsColumns(best)))
      return VisitLines(input, visit);
    if (items == Items::kTexts && best.RegularShare() > 0.9)
      return Invalid("{}: no column is called {}: name one so in a header", input.name(),
                     Quoted(columns[0][0]));
    if (items == Items::kTexts) separator = '\t';
  }
  std::vector<std::string> cells(columns.size());
  CsvReader reader(input, separator);
  // A query may start with "# ", so only a row of one cell is a remark.
  reader.skip_remarks = separator == ' ';
  return ReadTable(reader, [&](const TableRow& row) {
    const bool remark = row.cells.size() == 1 && items == Items::kShort &&
                        (row.cells[0].starts_with("# ") || row.cells[0].starts_with("sep="));
    if (remark || (header && reader.line() <= header->line)) return OkStatus();
    if (!header && columns.size() > 1 && row.cells.size() > cells.size()) {
      return Invalid("{}: expected {} cells, found {}: with more, a header must name the columns",
                     row.place, cells.size(), row.cells.size());
    }
    for (size_t column = 0; column < cells.size(); ++column) {
      const size_t place = header ? header->places[column] : column;
      cells[column] = place < row.cells.size() ? row.cells[place] : "";
    }
    return visit(cells, row.place);
  });
}

// Cells may be empty.
Status VisitColumns(const fs::path& path, const Columns& columns, Items items, CellsVisitor visit) {
  return ReadOneTextFile(path, "", [&](Input& input) -> Status {
    FIRTH_ASSIGN_OR_RETURN(const auto format, IdentifyJson(input));
    if (!format) return VisitTable(input, columns, items, visit);
    JsonColumns json(columns);
    return ForEachJsonValue(input, *format, [&](std::string_view value, const std::string& place) {
      const StatusOr<std::vector<std::string>> cells = json.Cells(value);
      if (!cells.ok()) return At(place, cells.status());
      if (items == Items::kTexts || !cells->front().empty()) return visit(*cells, place);
      return Invalid("{}: expected a field called {}", place, Quoted(columns[0][0]));
    });
  });
}

}  // namespace

Status ReadColumns(const fs::path& path, const Columns& columns, CellsVisitor visit) {
  return VisitColumns(path, columns, Items::kShort,
                      [&](std::span<const std::string> cells, const std::string& place) {
                        const auto empty = std::ranges::find(cells, "");
                        if (empty == cells.end()) return visit(cells, place);
                        if (cells.size() == 1) return OkStatus();
                        return Invalid("{}: the row has no {}", place,
                                       columns[empty - cells.begin()][0]);
                      });
}

StatusOr<std::vector<std::string>> ReadList(const fs::path& path, const ColumnNames& names) {
  std::vector<std::string> items;
  FIRTH_RETURN_IF_ERROR(
      ReadColumns(path, {names}, [&](std::span<const std::string> cells, const std::string&) {
        items.push_back(cells[0]);
        return OkStatus();
      }));
  return items;
}

StatusOr<std::vector<std::string>> ReadWordList(const fs::path& path) {
  FIRTH_ASSIGN_OR_RETURN(std::vector<std::string> words,
                         ReadList(path, {"word", "words", "term", "token", "keyword"}));
  // word2vec's vocabulary files have a space before each count. "route 66" and "route 1" differ.
  std::set<std::string_view> counted;
  for (const std::string_view word : words) {
    const size_t space = word.find(' ');
    if (space == word.npos || !ParseNumber<uint64_t>(word.substr(space + 1)) ||
        !counted.insert(word.substr(0, space)).second)
      return words;
  }
  if (words.size() > 2) {
    for (std::string& word : words) word.resize(word.find(' '));
  }
  return words;
}

StatusOr<std::vector<std::string>> ReadTexts(const fs::path& path) {
  std::vector<std::string> texts;
  FIRTH_RETURN_IF_ERROR(VisitColumns(path, {{"text"}}, Items::kTexts,
                                     [&](std::span<const std::string> cells, const std::string&) {
                                       texts.push_back(cells[0]);
                                       return OkStatus();
                                     }));
  if (!texts.empty() && std::ranges::all_of(texts, &std::string::empty))
    return Invalid("{} has no text: give one on each line, or in a field called 'text'",
                   path.string());
  return texts;
}

}  // namespace firth
