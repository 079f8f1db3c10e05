#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "lib/index/approximate/tier.h"
#include "lib/index/exact/exact_index.h"
#include "lib/index/exact/neighbor_table.h"
#include "lib/search/collection.h"
#include "lib/spelling/speller.h"
#include "lib/store/store.h"
#include "lib/synonyms/term_filter.h"

namespace firth {

// One loaded version with its indexes. A call holds one from start to end, and its answers never
// change: the mutable members are thread-safe caches.
struct Snapshot {
  // Without a budget, the neighbour table gets an eighth of the vectors' size, and at least 32 MB.
  Snapshot(SpaceRef loaded_ref, Space loaded, std::optional<size_t> table_bytes, size_t threads);

  // About the most memory that a snapshot of `ref` would not share with other processes.
  static StatusOr<size_t> PrivateBytes(const Store& store, const SpaceRef& ref,
                                       std::optional<size_t> table_bytes);

  // Completes the snapshot, before it is shared.
  Status OpenCollection();

  const Scorer& scorer() const { return index.scorer(); }
  const Lexicon& words() const { return space->vocabulary.words; }
  // Made at its first use.
  const TermFilter& term_filter() const;

  const SpaceRef ref;
  const std::shared_ptr<const Space> space;
  const ExactIndex index;
  const ExactIndex documents;            // Of a term-document space.
  std::optional<Collection> collection;  // Of a search space.
  const Speller speller;
  const double tokens;  // The sum of the words' counts.
  mutable NeighborTable table;
  const ApproximateTier approximate{*space, index};

 private:
  mutable std::once_flag term_filter_made_;
  mutable std::optional<TermFilter> term_filter_;
};

}  // namespace firth
