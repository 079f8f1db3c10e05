#include "lib/records/lists.h"

#include <algorithm>

#include "lib/records/csv_reader.h"
#include "lib/records/cutters.h"
#include "lib/records/identify.h"
#include "lib/records/json_fields.h"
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

Status VisitJson(Input& input, DocumentLayout format, const Columns& columns, CellsVisitor visit) {
  JsonColumns json(columns);
  const auto consume = [&](const Chunk& chunk) {
    for (size_t row = 0; row < chunk.records.size(); ++row) {
      const std::string place = fmt::format("{}:{}", input.name(), chunk.records[row].line);
      const std::string_view value = chunk.Cell(row, 0);
      // An id may be a number, which no document is.
      const auto cells = ParseNumber<double>(Trim(value)) ? json.Cells(fmt::format("[{}]", value))
                                                          : json.Cells(value);
      FIRTH_RETURN_IF_ERROR(cells.ok() ? visit(*cells, place) : At(place, cells.status()));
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

// A list's items may hold commas, so only a tab, or a count after each of them, makes it a table.
bool ShowsColumns(const TableSample& sample) {
  const auto counted = [&](const SampledRow& row) {
    return &row == sample.rows.data() ||
           (row.filled > 1 && ParseNumber<double>(row.cells[row.filled - 1]));
  };
  return sample.SplitShare() >= 0.5 &&
         (sample.separator == '\t' ||
          (sample.rows.size() > 1 && std::ranges::all_of(sample.rows, counted)));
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
  constexpr size_t kTitleRows = 5;
  const bool named = IsNamedTable(input);
  char separator = samples[0].SplitShare() >= 0.5 ? samples[0].separator
                   : columns.size() > 1           ? ' '
                                                  : '\t';
  std::optional<std::vector<size_t>> places;
  size_t rows_above = 0;
  for (const TableSample& sample : samples) {
    for (size_t i = 0; i < std::min(kTitleRows, sample.rows.size()) && !places; ++i) {
      // Below the first row, or alone in a plain list, "word" is a word.
      const bool below_titles =
          i == 0 || (sample.rows[i - 1].filled == 1 && sample.rows[i].filled > 1);
      const bool like_table = named || (sample.rows[i].filled > 1 && sample.RegularShare() >= 0.5);
      if (!below_titles || !like_table) continue;
      places = NamedPlaces(sample.rows[i], columns);
      // As `firth words` prints it, "word" may stand above other words with its own count.
      if (std::ranges::any_of(sample.rows[i].cells, [](const std::string& cell) {
            return ParseNumber<double>(cell).has_value();
          }))
        places.reset();
      if (places) separator = sample.separator, rows_above = i + 1;
    }
  }
  if (!places && columns.size() == 1) {
    if (!named && (items == Items::kTexts || !ShowsColumns(samples[0])))
      return VisitLines(input, visit);
    if (items == Items::kTexts && samples[0].RegularShare() > 0.9)
      return Invalid("{}: no column is called {}: name one so in a header", input.name(),
                     Quoted(columns[0][0]));
    if (items == Items::kTexts) separator = '\t';
  }
  std::vector<std::string> cells(columns.size());
  size_t rows = 0;
  return ReadTable(input, separator, [&](const TableRow& row) {
    if (++rows <= rows_above) return OkStatus();
    if (!places && columns.size() > 1 && row.cells.size() > cells.size()) {
      return Invalid("{}: expected {} cells, found {}: with more, a header must name the columns",
                     row.place, cells.size(), row.cells.size());
    }
    for (size_t column = 0; column < cells.size(); ++column) {
      const size_t place = places ? (*places)[column] : column;
      cells[column] = place < row.cells.size() ? row.cells[place] : "";
    }
    return visit(cells, row.place);
  });
}

// Cells may be empty.
Status VisitColumns(const fs::path& path, const Columns& columns, Items items, CellsVisitor visit) {
  return ReadOneTextFile(path, "", [&](Input& input) -> Status {
    FIRTH_ASSIGN_OR_RETURN(const auto json, IdentifyJson(input));
    if (!json) return VisitTable(input, columns, items, visit);
    return VisitJson(
        input, *json, columns, [&](std::span<const std::string> cells, const std::string& place) {
          const bool named = items == Items::kTexts || !cells[0].empty();
          return named ? visit(cells, place)
                       : Invalid("{}: expected a field called {}", place, Quoted(columns[0][0]));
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
