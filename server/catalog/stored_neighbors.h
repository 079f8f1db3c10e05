// Neighbours computed ahead of time, kept beside their version for restarts and replicas. They are
// a cache: checksummed, and computed again if they are lost.
#pragma once

#include <functional>

#include "lib/store/store.h"
#include "server/catalog/snapshot.h"

namespace firth {

// Fills the table for its first `words` words. After each pass it calls `proceed` with the number
// of words just done, and stops early if that returns false.
void ComputeNeighbors(const Snapshot& snapshot, size_t words, size_t threads,
                      const std::function<bool(size_t)>& proceed);

// Saves the filled start of the table, in place of any shorter one.
Status SaveNeighbors(const Store& store, const Snapshot& snapshot);

// Fills the table from the store, if that has more than the table. DATA_LOSS if it is damaged.
// If `lazy`, a list is verified when it is read, and a damaged one is searched for afresh.
Status RestoreNeighbors(const Store& store, const Snapshot& snapshot, bool lazy = false);

}  // namespace firth
