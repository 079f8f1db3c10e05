#include "trainer/count/count_table.h"

#include <algorithm>
#include <cmath>

#include "lib/records/foreign_formats.h"
#include "lib/records/table.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
#include "trainer/count/count_table_layout.h"
#include "trainer/count/row_accumulator.h"
#include "trainer/count/weighting.h"

namespace firth {
namespace {

// A spreadsheet's last row or column is often the sum of the others, and so half of everything.
Status RefuseTotals(const Space& space) {
  const Marginals sums(*space.vectors.sparse());
  for (const auto& [names, totals] :
       {std::pair{&space.vocabulary.words, &sums.rows}, {&space.contexts, &sums.columns}}) {
    const std::string name = Normalize((*names)[names->size() - 1]);
    if ((name.find("total") != name.npos || name.starts_with("sum")) &&
        std::abs(2 * totals->back() / sums.total - 1) < 1e-6) {
      return Invalid("{} is the sum of the others: remove it", Quoted((*names)[names->size() - 1]));
    }
  }
  return OkStatus();
}

class CountTableReader {
 public:
  explicit CountTableReader(Space& space) : space_(space) {}

  Status Add(const TableRow& row) {
    if (begun_) return AddRow(row);
    return finder_.Add(row) ? Begin() : OkStatus();
  }

  Status Finish(const std::string& file) {
    if (!begun_) FIRTH_RETURN_IF_ERROR(Begin());
    if (!pointed_.empty() && has_whole_ && !has_fraction_) {
      return Invalid(
          "{} is ambiguous: write thousands without a point, or a fraction with a fourth decimal",
          pointed_);
    }
    SparseMatrix matrix;
    matrix.columns = space_.contexts.size();
    RowAccumulator accumulator(matrix.columns);
    std::vector<Cell> cells;
    for (WordId word = 0; word < rows_.size(); ++word) {
      double total = 0;
      for (const auto& [column, count] : std::exchange(rows_[word], {})) {
        accumulator.Add(column, count);
        total += count;
      }
      space_.vocabulary.counts[word] = std::llround(std::min(total, 9e18));
      cells.clear();
      accumulator.Drain(cells);
      matrix.AppendRow(cells);
    }
    space_.record.set_corpus_tokens(space_.vocabulary.total());
    const bool any = matrix.cells.size() > 0;
    space_.vectors = std::move(matrix);
    if (any) return At(file, RefuseTotals(space_));
    return Invalid(
        "{} holds no counts: expected a header of contexts and a row for each word, or "
        "rows of word, context and count",
        file);
  }

  bool has_triples() const { return layout_.triples; }

 private:
  Status Begin() {
    FIRTH_ASSIGN_OR_RETURN(layout_, finder_.Layout());
    begun_ = true;
    for (const std::string& context : layout_.contexts) {
      if (!space_.contexts.Add(context).second) {
        return Invalid("{}: the header names {} twice; the first row must name the contexts",
                       layout_.header_place, Quoted(context));
      }
    }
    for (const TableRow& row : std::span(finder_.rows()).subspan(layout_.first_row))
      FIRTH_RETURN_IF_ERROR(AddRow(row));
    return OkStatus();
  }

  Status AddRow(const TableRow& row) { return layout_.triples ? AddTriple(row) : AddWideRow(row); }

  StatusOr<WordId> AddWord(const TableRow& row) {
    const std::string& word = row.cells[layout_.word];
    if (word.empty() || word.size() > kMaxWordBytes || word.find_first_of("\t\n") != word.npos) {
      return Invalid("{}: a word has 1 to {} bytes and no tab or line break, unlike {}", row.place,
                     kMaxWordBytes, Quoted(word));
    }
    const WordId id = space_.vocabulary.Add(word, 0);
    rows_.resize(space_.vocabulary.size());
    return id;
  }

  Status AddCount(const TableRow& row, size_t cell, WordId word, uint32_t context) {
    FIRTH_ASSIGN_OR_RETURN(const double count, row.Number(cell));
    if (count < 0 || count > 1e18) {
      return Invalid("{}: a count is from 0 to 1e18, not {}", row.place, row.cells[cell]);
    }
    const std::string& text = row.cells[cell];
    const size_t point = text.find_first_of(".,");
    const bool may_be_thousands =
        point >= 1 && point <= 3 && text.size() == point + 4 && text[0] != '0';
    if (may_be_thousands && pointed_.empty())
      pointed_ = fmt::format("{}: {}", row.place, Quoted(text));
    has_whole_ |= point == text.npos && count > 0;
    has_fraction_ |= point != text.npos && !may_be_thousands;
    if (count > 0) rows_[word].emplace_back(context, count);
    return OkStatus();
  }

  Status AddTriple(const TableRow& row) {
    if (row.cells.size() > layout_.width ||
        row.cells.size() <= std::max(layout_.word, layout_.context)) {
      return Invalid("{}: expected word, context and count, found {} cells", row.place,
                     row.cells.size());
    }
    if (row.cells[layout_.context].empty()) return Invalid("{}: the row has no context", row.place);
    FIRTH_ASSIGN_OR_RETURN(const WordId word, AddWord(row));
    return AddCount(row, layout_.count, word,
                    space_.contexts.Add(row.cells[layout_.context]).first);
  }

  Status AddWideRow(const TableRow& row) {
    const size_t expected = space_.contexts.size() + 1;
    if (row.cells.size() > expected || row.cells.size() + row.trailing_empty_cells < expected) {
      return Invalid("{}: expected {} counts, as the header at {} has contexts, found {}",
                     row.place, expected - 1, layout_.header_place, row.cells.size() - 1);
    }
    FIRTH_ASSIGN_OR_RETURN(const WordId word, AddWord(row));
    for (size_t i = 1; i < row.cells.size(); ++i) {
      if (!row.cells[i].empty()) FIRTH_RETURN_IF_ERROR(AddCount(row, i, word, i - 1));
    }
    return OkStatus();
  }

  Space& space_;
  CountTableLayoutFinder finder_;
  bool begun_ = false;
  CountTableLayout layout_;
  // Among whole numbers alone, 1.670 may be a thousand and more.
  std::string pointed_;
  bool has_whole_ = false;
  bool has_fraction_ = false;
  std::vector<std::vector<std::pair<uint32_t, double>>> rows_;
};

}  // namespace

Status ReadCountTable(const fs::path& path, const std::string& encoding, Reporter& reporter,
                      Space& space) {
  CountTableReader reader(space);
  FIRTH_RETURN_IF_ERROR(ReadOneTextFile(path, encoding, [&](Input& input) {
    FIRTH_RETURN_IF_ERROR(ReadTable(input, [&](const TableRow& row) { return reader.Add(row); }));
    return reader.Finish(input.name());
  }));
  reporter.Note(
      fmt::format("took the table for {}: {} words and {} contexts; the counts total {}",
                  reader.has_triples() ? "rows of word, context and count" : "a row for each word",
                  space.vocabulary.size(), space.contexts.size(), space.record.corpus_tokens()));
  return OkStatus();
}

}  // namespace firth
