#include "trainer/count/count_table.h"

#include <cmath>

#include "lib/records/table.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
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
    if (layout_ == Layout::kUnknown) return Begin(row);
    return layout_ == Layout::kTriples ? AddTriple(row) : AddWideRow(row);
  }

  Status Finish(const std::string& file) {
    if (layout_ == Layout::kUnknown && header_ && IsTriple(*header_)) {
      FIRTH_RETURN_IF_ERROR(AddTriple(*header_));
    }
    if (!pointed_.empty() && has_whole_ && !has_fraction_) {
      return Invalid(
          "{} is ambiguous: write thousands without a point, or a fraction with a fourth decimal",
          pointed_);
    }
    SparseMatrix& matrix = space_.vectors.storage.emplace<SparseMatrix>();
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
    if (matrix.cells.size() > 0) return At(file, RefuseTotals(space_));
    return Invalid(
        "{} holds no counts: expected a header of contexts and a row for each word, or "
        "rows of word, context and count",
        file);
  }

 private:
  enum class Layout : uint8_t { kUnknown, kWide, kTriples };

  static bool IsTriple(const TableRow& row) {
    return row.cells.size() == 3 && !row.cells[1].empty() && !row.Number(1).ok() &&
           row.Number(2).ok();
  }

  // The row before the first row of counts is the header, and rows of one cell above it are titles.
  Status Begin(const TableRow& row) {
    if (!header_) {
      if (row.cells.size() > 1) header_ = row;
      return OkStatus();
    }
    if (IsTriple(row) && header_->cells.size() == 3) {
      layout_ = Layout::kTriples;
      if (header_->Number(2).ok()) FIRTH_RETURN_IF_ERROR(AddTriple(*header_));
      return AddTriple(row);
    }
    // R's write.table leaves out the header's first cell.
    const size_t first =
        row.cells.size() == header_->cells.size() + 1 && !header_->cells[0].empty() ? 0 : 1;
    for (size_t i = first; i < header_->cells.size(); ++i) {
      if (!space_.contexts.Add(header_->cells[i]).second) {
        return Invalid("{}: the header names {} twice; the first row must name the contexts",
                       header_->place, Quoted(header_->cells[i]));
      }
    }
    layout_ = Layout::kWide;
    return AddWideRow(row);
  }

  StatusOr<WordId> AddWord(const TableRow& row) {
    const std::string& word = row.cells[0];
    if (word.empty() || word.size() > kMaxWordBytes || word.find('\t') != word.npos) {
      return Invalid("{}: a word has 1 to {} bytes and no tab, unlike {}", row.place, kMaxWordBytes,
                     Quoted(word));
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
    if (row.cells.size() != 3) {
      return Invalid("{}: expected word, context and count, found {} cells", row.place,
                     row.cells.size());
    }
    FIRTH_ASSIGN_OR_RETURN(const WordId word, AddWord(row));
    return AddCount(row, 2, word, space_.contexts.Add(row.cells[1]).first);
  }

  Status AddWideRow(const TableRow& row) {
    const size_t expected = space_.contexts.size() + 1;
    if (row.cells.size() > expected || row.cells.size() + row.trailing_empty_cells < expected) {
      return Invalid("{}: expected {} counts, as the header at {} has contexts, found {}",
                     row.place, expected - 1, header_.value_or(row).place, row.cells.size() - 1);
    }
    FIRTH_ASSIGN_OR_RETURN(const WordId word, AddWord(row));
    for (size_t i = 1; i < row.cells.size(); ++i) {
      if (!row.cells[i].empty()) FIRTH_RETURN_IF_ERROR(AddCount(row, i, word, i - 1));
    }
    return OkStatus();
  }

  Space& space_;
  Layout layout_ = Layout::kUnknown;
  std::optional<TableRow> header_;
  // Among whole numbers alone, 1.670 may be a thousand and more.
  std::string pointed_;
  bool has_whole_ = false;
  bool has_fraction_ = false;
  std::vector<std::vector<std::pair<uint32_t, double>>> rows_;
};

}  // namespace

Status ReadCountTable(const fs::path& path, const std::string& encoding, Reporter& reporter,
                      Space& space) {
  const auto read = [&](Input& input) {
    CountTableReader reader(space);
    FIRTH_RETURN_IF_ERROR(ReadTable(input, [&](const TableRow& row) { return reader.Add(row); }));
    return reader.Finish(input.name());
  };
  FIRTH_RETURN_IF_ERROR(ReadOneInput(path, read, encoding));
  reporter.Note(fmt::format("read {} words and {} contexts; the counts total {}",
                            space.vocabulary.size(), space.contexts.size(),
                            space.record.corpus_tokens()));
  return OkStatus();
}

}  // namespace firth
