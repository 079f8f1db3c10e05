#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "lib/base/buffer.h"
#include "lib/base/mutex.h"
#include "lib/index/scoring/query.h"
#include "lib/index/scoring/scorer.h"

namespace firth {

// The exact neighbours of words under the space's own metric, which never change. Only their ids
// are kept: scoring them again takes a microsecond and halves the memory. Thread-safe.
class NeighborTable {
 public:
  static constexpr size_t kDepth = 20;
  static constexpr WordId kNoNeighbor = UINT32_MAX;

  // Seven eighths of the budget give the most frequent words kDepth neighbours each. The rest holds
  // rarer words and longer lists while there is room.
  NeighborTable(const Scorer& scorer, v1::Metric metric, size_t budget_bytes);

  // The answer, if the query is for one word and its known neighbours settle it.
  std::optional<Answer> Lookup(const Query& query) const;

  // If the query is for one word with no filter but its own exclusion, the query whose answer to
  // Remember: at least kDepth deep, and so as good for the caller once cut to k.
  std::optional<Query> Deepened(const Query& query) const;
  Query QueryFor(WordId word) const;
  void Remember(const Query& deepened, const Answer& answer);

  // How many words have a fixed place, and how many from the first on are filled.
  size_t capacity() const { return states_.size(); }
  size_t FilledPrefix() const;
  bool Has(WordId word) const { return word < stored_words_ || states_[word] == kFilled; }

  // The first `words` lists, kDepth ids each, padded with kNoNeighbor.
  Array<WordId> Prefix(size_t words) const;
  // The first prefix is read where it lies. Of later ones, what they add is copied.
  void Restore(const Array<WordId>& prefix);

 private:
  enum State : uint8_t { kEmpty, kWriting, kFilled };

  bool IsForOneWord(const Query& query) const;
  bool AreWords(std::span<const WordId> ids) const;
  // Empty unless the word has a fixed place that is filled and undamaged.
  std::span<const WordId> ListOf(WordId word) const;
  void Fill(WordId word, std::span<const WordId> ids);

  const Scorer& scorer_;
  const v1::Metric metric_;
  const size_t overflow_budget_;
  std::vector<std::atomic<State>> states_;
  Buffer<WordId> ids_;
  Array<WordId> stored_;  // Set once, before stored_words_ is.
  std::atomic<size_t> stored_words_ = 0;
  mutable Mutex mutex_;
  absl::flat_hash_map<WordId, std::vector<WordId>> overflow_ ABSL_GUARDED_BY(mutex_);
  size_t overflow_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace firth
