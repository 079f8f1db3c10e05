// Stage 1: co-occurrence counts, within a memory budget.
#pragma once

#include <span>
#include <vector>

#include "trainer/corpus/corpus.h"

namespace firth {

// The words first, first + step, ... below end.
struct RowGroup {
  WordId first;
  WordId end;
  WordId step;
};

// The finished rows of a group, in its order.
struct CountedRows {
  std::span<const Cell> operator[](size_t i) const {
    return std::span(cells).subspan(offsets[i], offsets[i + 1] - offsets[i]);
  }
  size_t size() const { return offsets.size() - 1; }

  std::vector<uint64_t> offsets;
  std::vector<Cell> cells;
};

// Counts the rows of each group and hands them to `consume`, one group at a time and in order. A
// corpus beyond the budget is counted in segments, whose rows wait on disk for the last one.
Status CountRows(const Corpus& corpus, const v1::TrainingOptions& options,
                 std::span<const RowGroup> groups, const TrainingContext& training,
                 absl::FunctionRef<Status(size_t group, const CountedRows&)> consume);

// Runs of consecutive words that take about equal work.
std::vector<RowGroup> ConsecutiveGroups(const Vocabulary& vocabulary, size_t window,
                                        const TrainingContext& training);

// The term-term or term-document matrix, as the vectors and contexts of `space`.
Status CountMatrix(const Corpus& corpus, const TrainingContext& training, Space& space);

}  // namespace firth
