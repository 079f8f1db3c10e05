#pragma once

#include <span>
#include <vector>

#include <absl/synchronization/mutex.h>
#include <faiss/IndexIVF.h>

#include "lib/index/scoring/search_index.h"

namespace firth {

// Searches one of FAISS's own indexes, on the calling thread, with one number in place of the
// settings that each kind has. Thread-safe.
class EffortSearch {
 public:
  struct Found {
    std::vector<WordId> rows;
    size_t rows_met;
  };

  // `index` must outlive it.
  explicit EffortSearch(faiss::Index& index);

  // Rows among which the best `wanted` for the vector are likely to be.
  Found operator()(std::span<const float> vector, size_t wanted, double effort) const;

 private:
  void SearchLists(const float* vector, size_t probes, std::span<float> distances,
                   FaissId* labels) const;

  const faiss::Index& index_;
  const bool is_hnsw_;
  faiss::IndexIVF* const ivf_;  // Null if it has no lists.
  // FAISS 1.7's fast-scan IVFs refuse parameters, so only searches that agree on the index's own
  // nprobe may run at once.
  mutable absl::Mutex mutex_;
  size_t* const nprobe_ ABSL_PT_GUARDED_BY(mutex_);  // Null for other indexes.
};

}  // namespace firth
