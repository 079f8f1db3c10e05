#include "cli/eval/test_set.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "lib/records/table.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

using Kind = TestSet::Kind;

bool IsSection(const TableRow& row) { return row.cells[0].starts_with(':'); }

template <typename Predicate>
bool MostRows(std::span<const TableRow> rows, Predicate predicate) {
  return 2 * static_cast<size_t>(std::ranges::count_if(rows, predicate)) > rows.size();
}

bool IsNumeric(std::span<const TableRow> rows, size_t column) {
  return MostRows(rows, [&](const TableRow& row) {
    return column < row.cells.size() && !row.cells[column].empty() &&
           row.cells[column].find_first_not_of("0123456789.,+-eE") == std::string::npos;
  });
}

size_t UsualWidth(std::span<const TableRow> rows) {
  std::map<size_t, size_t> widths;
  for (const TableRow& row : rows) widths[row.cells.size()] += !IsSection(row);
  return std::ranges::max_element(
             widths, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); })
      ->first;
}

size_t DistinctCells(std::span<const TableRow> rows, size_t column) {
  std::set<std::string_view> cells;
  for (const TableRow& row : rows) {
    if (column < row.cells.size()) cells.insert(row.cells[column]);
  }
  return cells.size();
}

// Every cell is a name that columns of words are given, perhaps numbered.
bool IsWordHeader(const TableRow& row) {
  static const std::set<std::string> kNames = {
      "",       "a",        "b",          "c",      "d",    "answer", "category", "choice",
      "class",  "correct",  "distractor", "group",  "id",   "index",  "label",    "option",
      "prompt", "question", "source",     "target", "term", "w",      "word",     "wrong"};
  const auto named = [](const std::string& cell) {
    const std::string name = Normalize(cell);
    return kNames.contains(name.substr(0, name.find_first_of(" _0123456789", 1)));
  };
  return std::ranges::all_of(row.cells, named) &&
         std::ranges::any_of(row.cells, [](const std::string& cell) { return cell.size() > 1; });
}

// A header has a name where the rating would be. "7.3x" or nothing there is a faulty question.
bool NamesColumn(const TableRow& row, size_t column) {
  return column < row.cells.size() && row.cells[column].find_first_of("0123456789.,+-") != 0 &&
         !row.cells[column].empty();
}

// Which columns hold what.
struct Layout {
  Kind kind;
  std::vector<size_t> words;
  std::optional<size_t> rating;
  std::optional<size_t> category;
};

// Whole numbers that mostly differ.
bool IsIndex(std::span<const TableRow> rows, size_t column) {
  return MostRows(rows,
                  [&](const TableRow& row) {
                    return column < row.cells.size() &&
                           row.cells[column].find_first_not_of("0123456789") == std::string::npos;
                  }) &&
         2 * DistinctCells(rows, column) > rows.size();
}

// A header that has a category and a word settles it, whatever else the table holds.
std::optional<Layout> NamedCategories(const TableRow& header) {
  std::optional<size_t> category;
  std::optional<size_t> word;
  for (size_t column = 0; column < header.cells.size(); ++column) {
    const std::string name = Normalize(header.cells[column]);
    if (name == "category" || name == "class") category = column;
    if (name == "word") word = column;
  }
  if (!category || !word) return std::nullopt;
  return Layout{Kind::kCategories, {*word}, {}, category};
}

std::optional<Layout> Recognize(std::span<const TableRow> rows, size_t width) {
  std::vector<size_t> text;
  std::optional<size_t> rating;
  for (size_t column = 0; column < width; ++column) {
    if (!IsNumeric(rows, column)) {
      text.push_back(column);
    } else if (text.size() >= 2 && !(IsIndex(rows, column) && rating)) {
      return Layout{Kind::kRatings, {text[0], text[1]}, column};
    } else if (!IsIndex(rows, column)) {
      rating = column;
    }
  }
  if (rating && text.size() >= 2) return Layout{Kind::kRatings, {text[0], text[1]}, rating};
  if (text.size() == 4) return Layout{Kind::kAnalogies, text};
  if (text.size() > 2) return Layout{Kind::kChoices, text};
  if (text.size() < 2) return std::nullopt;
  if (DistinctCells(rows, text[1]) < DistinctCells(rows, text[0])) std::swap(text[0], text[1]);
  if (4 * DistinctCells(rows, text[0]) <= 3 * rows.size())
    return Layout{Kind::kCategories, {text[1]}, {}, text[0]};
  std::ranges::sort(text);
  return Layout{Kind::kPairs, text};
}

StatusOr<Question> ToQuestion(const TableRow& row, const Layout& layout, size_t width) {
  const bool lacks_only_word =
      layout.category && row.cells.size() + row.trailing_empty_cells >= width;
  if (row.cells.size() != width &&
      !(row.cells.size() < width && (lacks_only_word || layout.rating))) {
    return Invalid("{}: expected {} cells, as most rows have, found {}", row.place, width,
                   row.cells.size());
  }
  const auto cell = [&](size_t column) {
    return column < row.cells.size() ? row.cells[column] : "";
  };
  Question question;
  for (const size_t column : layout.words) question.words.push_back(cell(column));
  if (layout.category) question.group = Normalize(cell(*layout.category));
  if (layout.rating) {
    FIRTH_ASSIGN_OR_RETURN(question.rating, row.Number(*layout.rating));
  }
  return question;
}

}  // namespace

StatusOr<TestSet> ReadTestSet(const fs::path& path) {
  std::vector<TableRow> all;
  FIRTH_RETURN_IF_ERROR(ReadOneInput(path, [&](Input& input) {
    return ReadTable(input, [&](const TableRow& row) {
      all.push_back(row);
      return OkStatus();
    });
  }));
  if (all.empty()) return Invalid("{} holds no questions", path.string());
  const size_t width = UsualWidth(all);
  std::span<const TableRow> rows = all;
  // Titles have another width, or come before the first section.
  const auto first_section = std::ranges::find_if(rows, IsSection) - rows.begin();
  if (first_section < std::min<ptrdiff_t>(4, rows.size())) rows = rows.subspan(first_section);
  while (rows.size() > 1 && !IsSection(rows[0]) && rows[0].cells.size() != width)
    rows = rows.subspan(1);
  std::optional<Layout> layout = NamedCategories(rows[0]);
  const bool has_header = layout || (rows.size() > 1 && IsWordHeader(rows[0]));
  rows = rows.subspan(has_header);
  if (rows.empty()) return Invalid("{} holds no questions", path.string());
  if (!layout) layout = Recognize(rows.subspan(rows.size() > 1), width);
  if (!layout) {
    return Invalid("{}: expected analogies, rated pairs, synonym choices or words with categories",
                   rows[0].place);
  }
  if (layout->rating && !has_header && rows.size() > 1 && NamesColumn(rows[0], *layout->rating))
    rows = rows.subspan(1);

  TestSet set{EscapeInvalidUtf8(path.filename().string()), layout->kind};
  std::string section;
  for (const TableRow& row : rows) {
    if (set.kind == Kind::kAnalogies && IsSection(row)) {
      section.clear();
      for (const std::string& cell : row.cells) section += cell + ' ';
      section = std::string(Trim(std::string_view(section).substr(1)));
      continue;
    }
    FIRTH_ASSIGN_OR_RETURN(Question question, ToQuestion(row, *layout, width));
    if (set.kind == Kind::kAnalogies) question.group = section;
    // A category with no word is a spacer.
    if (set.kind == Kind::kCategories && question.words[0].empty()) continue;
    set.questions.push_back(std::move(question));
  }
  return set;
}

}  // namespace firth
