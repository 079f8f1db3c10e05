#include "cli/eval/test_set.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "lib/records/foreign_formats.h"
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

// A row of single words that lacks only its last cell is a faulty question.
bool IsTitle(const TableRow& row, size_t width) {
  const bool lacks_last =
      row.cells.size() > 1 && row.cells.size() + 1 == width && row.trailing_empty_cells > 0 &&
      std::ranges::none_of(row.cells,
                           [](const std::string& cell) { return cell.find(' ') != cell.npos; });
  return row.cells.size() != width && !lacks_last;
}

size_t DistinctCells(std::span<const TableRow> rows, size_t column) {
  std::set<std::string_view> cells;
  for (const TableRow& row : rows) {
    if (column < row.cells.size()) cells.insert(row.cells[column]);
  }
  return cells.size();
}

// A name that columns of test sets are given, perhaps numbered.
bool IsColumnName(const std::string& cell) {
  static const std::set<std::string> kNames = {
      "a",        "b",       "c",           "d",        "answer", "category", "choice",
      "class",    "correct", "distractor",  "expected", "first",  "gold",     "group",
      "human",    "id",      "index",       "label",    "mean",   "option",   "prompt",
      "question", "rating",  "relatedness", "relation", "score",  "second",   "section",
      "sentence", "sim",     "similarity",  "source",   "target", "term",     "type",
      "unnamed:", "w",       "word",        "wrong"};
  const std::string name = Normalize(cell);
  return name.empty() || kNames.contains(name.substr(0, name.find_first_of(" _0123456789", 1)));
}

bool IsWordHeader(const TableRow& row) {
  return std::ranges::all_of(row.cells, IsColumnName) &&
         std::ranges::any_of(row.cells, [](const std::string& cell) { return cell.size() > 1; });
}

// Which columns hold what.
struct Layout {
  Kind kind;
  std::vector<size_t> words;
  std::optional<size_t> rating;
  std::optional<size_t> category;
};

// A first row with no number for its rating is a faulty question, unless it has a usual name, or
// two that differ only in their numbering, as "Wort 1" and "Wort 2" do.
bool IsRatingsHeader(const TableRow& row, const Layout& layout, size_t rating) {
  if (row.cells.size() <= std::max(rating, layout.words[1]) || !CanNameNumbers(row.cells[rating]))
    return false;
  const std::string& one = row.cells[layout.words[0]];
  const std::string& other = row.cells[layout.words[1]];
  const bool numbered = one.size() > 1 && one.size() == other.size() &&
                        one.starts_with(other.substr(0, other.size() - 1)) &&
                        std::string_view("1aA").find(one.back()) != std::string_view::npos;
  return numbered || IsColumnName(row.cells[rating]) || (IsColumnName(one) && IsColumnName(other));
}

// Whole numbers that mostly differ.
bool IsIndex(std::span<const TableRow> rows, size_t column) {
  return MostRows(rows,
                  [&](const TableRow& row) {
                    return column < row.cells.size() &&
                           row.cells[column].find_first_not_of("0123456789") == std::string::npos;
                  }) &&
         2 * DistinctCells(rows, column) > rows.size();
}

// A header that names the columns of categories or analogies settles it, whatever else the table
// holds.
std::optional<Layout> NamedLayout(const TableRow& header) {
  const auto column = [&](std::initializer_list<std::string_view> names) -> std::optional<size_t> {
    for (size_t i = 0; i < header.cells.size(); ++i) {
      std::string name = Normalize(header.cells[i]);
      std::erase_if(name, [](char c) { return c == ' ' || c == '_'; });
      if (std::ranges::count(names, name) > 0) return i;
    }
    return std::nullopt;
  };
  const auto category = column({"category", "class"});
  const auto word = column({"word"});
  if (category && word) return Layout{Kind::kCategories, {*word}, {}, category};
  const auto section = column({"type", "category", "section", "relation", "class", "group"});
  const auto a = column({"word1", "w1", "a"});
  const auto b = column({"word2", "w2", "b"});
  const auto c = column({"word3", "w3", "c"});
  const auto d = column({"word4", "w4", "d", "target", "expected", "answer"});
  // "a b c d" alone may be a question.
  if (!a || !b || !c || !d || (!section && header.cells[*a].size() == 1)) return std::nullopt;
  return Layout{Kind::kAnalogies, {*a, *b, *c, *d}, {}, section};
}

std::optional<Layout> Recognize(const TableRow* header, std::span<const TableRow> rows,
                                size_t width) {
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
  // A first column of five that repeats holds sections: the prompts of synonym choices differ.
  std::optional<size_t> section;
  if (text.size() == 5 && 4 * DistinctCells(rows, text[0]) <= rows.size()) section = text[0];
  std::erase(text, section);
  // A prompt with three choices has four words too.
  const auto names_choice = [](const std::string& cell) {
    const std::string name = Normalize(cell);
    return name.starts_with("wrong") || name.starts_with("distractor") ||
           name.starts_with("choice") || name.starts_with("option");
  };
  const bool choices = header != nullptr && std::ranges::any_of(header->cells, names_choice);
  if (text.size() == 4 && !choices) return Layout{Kind::kAnalogies, text, {}, section};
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
      layout.kind == Kind::kCategories && row.cells.size() + row.trailing_empty_cells >= width;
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
  FIRTH_RETURN_IF_ERROR(ReadOneTextFile(path, "", [&](Input& input) {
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
  while (rows.size() > 1 && !IsSection(rows[0]) && IsTitle(rows[0], width)) rows = rows.subspan(1);
  std::optional<Layout> layout = NamedLayout(rows[0]);
  const bool has_header = layout || (rows.size() > 1 && IsWordHeader(rows[0]));
  const TableRow* header = has_header ? rows.data() : nullptr;
  rows = rows.subspan(has_header);
  if (rows.empty()) return Invalid("{} holds no questions", path.string());
  if (!layout) layout = Recognize(header, rows.subspan(!has_header && rows.size() > 1), width);
  if (!layout) {
    return Invalid("{}: expected analogies, rated pairs, synonym choices or words with categories",
                   rows[0].place);
  }
  if (layout->rating && !has_header && rows.size() > 1 &&
      IsRatingsHeader(rows[0], *layout, *layout->rating))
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
    if (set.kind == Kind::kAnalogies && !layout->category) question.group = section;
    // A category with no word is a spacer.
    if (set.kind == Kind::kCategories && question.words[0].empty()) continue;
    set.questions.push_back(std::move(question));
  }
  return set;
}

}  // namespace firth
