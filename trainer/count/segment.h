#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/buffer.h"
#include "trainer/corpus/corpus.h"
#include "trainer/count/row_accumulator.h"

namespace firth {

// A stretch of the corpus in memory, indexed by word, so that one word's row can be counted by
// itself. No cell is ever hashed or sorted, and threads share nothing that they write.
class Segment {
 public:
  static constexpr size_t kBytesPerToken = 2 * sizeof(uint32_t);

  // Uses the options matrix, window, window_shape and sides.
  Segment(const Corpus& corpus, const v1::TrainingOptions& options);

  // Moves on to tokens [first, end). Segments are loaded in order.
  Status Load(uint64_t first, uint64_t end, size_t threads);

  // Adds what occurs with `word` here. Thread-safe.
  void CountRow(WordId word, RowAccumulator& row) const;

  // With separate sides, word w has column 2w on the left and 2w + 1 on the right.
  size_t columns() const;

 private:
  const Corpus& corpus_;
  const bool by_document_;
  const uint32_t sides_;
  std::vector<double> weights_;  // By distance less one.
  uint32_t documents_before_ = 0;
  Buffer<WordId> tokens_;         // With a window's worth more at each end.
  Buffer<uint32_t> occurrences_;  // Positions in tokens_, or documents, grouped by word.
  std::vector<uint32_t> starts_;
};

}  // namespace firth
