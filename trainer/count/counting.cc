#include "trainer/count/counting.h"

#include <deque>

#include "lib/base/machine.h"
#include "trainer/count/segment.h"

namespace firth {
namespace {

// The rows of earlier segments, in a temporary file.
class Spill {
 public:
  Spill(File file, size_t groups) : file_(std::move(file)), runs_(groups) {}

  Status Write(size_t group, const CountedRows& rows) {
    runs_[group].push_back({bytes_, rows.offsets.size()});
    for (const auto part : {BytesOf(std::span(rows.offsets)), BytesOf(std::span(rows.cells))}) {
      FIRTH_RETURN_IF_ERROR(file_.Write(part));
      bytes_ += part.size();
    }
    return OkStatus();
  }

  StatusOr<std::vector<CountedRows>> Read(size_t group) const {
    std::vector<CountedRows> all;
    for (const Run& run : runs_[group]) {
      CountedRows& rows = all.emplace_back();
      rows.offsets.resize(run.offsets);
      FIRTH_RETURN_IF_ERROR(file_.ReadAt(run.start, std::span(rows.offsets)));
      rows.cells.resize(rows.offsets.back());
      FIRTH_RETURN_IF_ERROR(
          file_.ReadAt(run.start + run.offsets * sizeof(uint64_t), std::span(rows.cells)));
    }
    return all;
  }

 private:
  struct Run {
    uint64_t start;
    size_t offsets;
  };

  File file_;
  uint64_t bytes_ = 0;
  std::vector<std::vector<Run>> runs_;
};

struct alignas(128) Counter {
  void Count(const Segment& segment, const RowGroup& group, std::span<const CountedRows> earlier) {
    rows.offsets.assign(1, 0);
    rows.cells.clear();
    for (uint64_t word = group.first; word < group.end; word += group.step) {
      segment.CountRow(word, accumulator);
      for (const CountedRows& run : earlier) {
        for (const Cell& cell : run[rows.size()]) accumulator.Add(cell.column, cell.value);
      }
      accumulator.Drain(rows.cells);
      rows.offsets.push_back(rows.cells.size());
    }
  }

  RowAccumulator accumulator;
  CountedRows rows;
};

Lexicon ContextNames(const Corpus& corpus, const v1::TrainingOptions& options, size_t columns) {
  if (options.matrix() == v1::MATRIX_KIND_TERM_DOCUMENT) return corpus.document_ids;
  const Lexicon& words = corpus.vocabulary.words;
  Lexicon names;
  for (size_t column = 0; column < columns; ++column) {
    if (options.sides() == v1::SIDES_SEPARATE) {
      names.Add(fmt::format("{}:{}", column % 2 == 0 ? "left" : "right", words[column / 2]));
    } else {
      names.Add(words[column]);
    }
  }
  return names;
}

}  // namespace

Status CountRows(const Corpus& corpus, const v1::TrainingOptions& options,
                 std::span<const RowGroup> groups, const TrainingContext& training,
                 absl::FunctionRef<Status(size_t, const CountedRows&)> consume) {
  // Three quarters of the budget hold the segment, and the rest the rows in hand.
  const uint64_t size = corpus.stream.size();
  const uint64_t most =
      std::clamp<uint64_t>(training.memory_bytes / 4 * 3 / Segment::kBytesPerToken, 1, 1U << 31);
  const uint64_t length = CeilDiv(size, CeilDiv(size, most));
  Segment segment(corpus, options);
  std::deque<Counter> counters(training.threads, {RowAccumulator(segment.columns())});
  FIRTH_ASSIGN_OR_RETURN(File file, File::Scratch(training.scratch));
  Spill spill(std::move(file), groups.size());
  training.reporter.Begin("counting", CeilDiv(size, length) * corpus.vocabulary.size(), "rows");
  for (uint64_t first = 0; first < size; first += length) {
    const bool last = first + length >= size;
    FIRTH_RETURN_IF_ERROR(segment.Load(first, std::min(size, first + length), training.threads));
    const auto count = [&](size_t group, size_t thread) {
      std::vector<CountedRows> earlier;
      if (last) {
        FIRTH_ASSIGN_OR_RETURN(earlier, spill.Read(group));
      }
      counters[thread].Count(segment, groups[group], earlier);
      return OkStatus();
    };
    const auto finish = [&](size_t group, size_t thread) {
      const CountedRows& rows = counters[thread].rows;
      training.reporter.Advance(rows.size());
      return last ? consume(group, rows) : spill.Write(group, rows);
    };
    FIRTH_RETURN_IF_ERROR(RunTasksInOrder(training.threads, groups.size(), count, finish));
  }
  return OkStatus();
}

std::vector<RowGroup> ConsecutiveGroups(const Vocabulary& vocabulary, size_t window,
                                        const TrainingContext& training) {
  // An occurrence makes at most 2 * window cells, held twice while segments are merged.
  const uint64_t bytes_each = 4 * std::max<size_t>(1, window) * sizeof(Cell);
  const uint64_t most =
      std::min<uint64_t>(200'000, training.memory_bytes / 4 / training.threads / bytes_each);
  std::vector<RowGroup> groups;
  uint64_t occurrences = 0;
  for (WordId word = 0; word < vocabulary.size(); ++word) {
    occurrences += vocabulary.counts[word];
    if (groups.empty() || occurrences > most) {
      groups.push_back({word, word, 1});
      occurrences = vocabulary.counts[word];
    }
    ++groups.back().end;
  }
  return groups;
}

Status CountMatrix(const Corpus& corpus, const TrainingContext& training, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  space.vectors = SparseMatrix();
  SparseMatrix& matrix = space.vectors.mutable_sparse();
  matrix.columns = Segment(corpus, options).columns();
  if (options.max_contexts() > 0) {
    const size_t sides = matrix.columns / corpus.vocabulary.size();
    matrix.columns = std::min(matrix.columns, sides * options.max_contexts());
  }
  space.contexts = ContextNames(corpus, options, matrix.columns);
  const auto groups = ConsecutiveGroups(corpus.vocabulary, options.window(), training);
  return CountRows(corpus, options, groups, training, [&](size_t, const CountedRows& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::span<const Cell> row = rows[i];
      matrix.AppendRow(
          {row.begin(), std::ranges::lower_bound(row, matrix.columns, {}, &Cell::column)});
    }
    return CheckMemory(matrix.cells.size() * sizeof(Cell), "the count matrix (see --max-contexts)");
  });
}

}  // namespace firth
