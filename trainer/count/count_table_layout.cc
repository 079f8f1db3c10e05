#include "trainer/count/count_table_layout.h"

#include <algorithm>
#include <optional>

#include "lib/text/utf8.h"

namespace firth {
namespace {

std::optional<size_t> ColumnNamed(const TableRow& header,
                                  std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header.cells, name, Normalize);
    if (found != header.cells.end()) return found - header.cells.begin();
  }
  return std::nullopt;
}

std::optional<size_t> WordColumn(const TableRow& header) {
  return ColumnNamed(header, {"word", "term", "token", "target", "lemma", "words", "terms"});
}

bool LooksNumeric(std::string_view cell) {
  return cell.find_first_not_of("0123456789.,+-eE ") == cell.npos && cell != "e" && cell != "E";
}

// A header that names all three columns, or has only three of which one means a count.
std::optional<CountTableLayout> NamedTriples(const TableRow& header) {
  const size_t width = header.cells.size();
  const size_t first = width == 4 && header.cells[0].empty() ? 1 : 0;
  const auto count = ColumnNamed(header, {"count", "counts", "freq", "frequency", "n", "tf",
                                          "occurrences", "weight", "value"});
  const auto word = WordColumn(header);
  const auto context = ColumnNamed(header, {"context", "doc", "document", "doc_id"});
  // A wide table's contexts may be these very words, but it has more of them.
  constexpr size_t kMostColumns = 6;
  if (word && context && count && width <= kMostColumns)
    return CountTableLayout{.triples = true,
                            .first_row = 1,
                            .word = *word,
                            .context = *context,
                            .count = *count,
                            .width = width};
  if (width != first + 3 || !count || header.cells[first].empty() || (first == 1 && !word))
    return std::nullopt;
  // "word,n,v" counts nouns and verbs.
  if (!word ? *count != 2 : header.cells[*count].size() == 1 && *count + 1 != width)
    return std::nullopt;
  CountTableLayout layout{.triples = true,
                          .first_row = 1,
                          .word = word.value_or(0),
                          .context = first,
                          .count = *count,
                          .width = width};
  while (layout.context == layout.word || layout.context == layout.count) ++layout.context;
  // "word,m,n" has two contexts.
  if (header.cells[layout.context].size() == 1 && header.cells[*count].size() == 1)
    return std::nullopt;
  return layout;
}

bool HasNamedContext(const TableRow& row) {
  return row.cells.size() == 3 && !LooksNumeric(row.cells[1]);
}

}  // namespace

bool CountTableLayoutFinder::Add(const TableRow& row) {
  // A title has one cell, or fewer than a header that follows it.
  if (rows_.empty() && row.cells.size() == 1) return false;
  if (rows_.size() == 1 && row.cells.size() > rows_[0].cells.size() &&
      std::ranges::all_of(std::span(row.cells).subspan(1), CanNameNumbers)) {
    rows_.clear();
    words_.clear();
  }
  rows_.push_back(row);
  repeats_ = !words_.insert(row.cells[0]).second;
  return rows_.size() > 1 && (repeats_ || rows_[0].cells.size() != 3 || rows_[0].cells[0].empty() ||
                              HasNamedContext(rows_[1]) || NamedTriples(rows_[0]));
}

StatusOr<CountTableLayout> CountTableLayoutFinder::Layout() const {
  if (rows_.empty()) return CountTableLayout{};
  const TableRow& top = rows_[0];
  if (const auto named = NamedTriples(top)) return *named;
  const TableRow& below = rows_[rows_.size() > 1 ? 1 : 0];
  const bool three = top.cells.size() == 3 && !top.cells[0].empty() && below.cells.size() == 3;
  if (three && (HasNamedContext(below) || repeats_))
    return CountTableLayout{.triples = true, .first_row = CanNameNumbers(top.cells[2]) ? 1U : 0U};
  if (three && LooksNumeric(top.cells[1]) && LooksNumeric(top.cells[2]) && WordColumn(top) != 0) {
    return Invalid(
        "{}: the row may be a header or a word's count: put word,context,count above it, or "
        "call the first column word",
        top.place);
  }
  // R's write.table leaves out the header's first cell.
  const bool lacks_corner = below.cells.size() == top.cells.size() + 1 && !top.cells[0].empty();
  return CountTableLayout{.first_row = 1,
                          .contexts = {top.cells.begin() + (lacks_corner ? 0 : 1), top.cells.end()},
                          .header_place = top.place};
}

}  // namespace firth
