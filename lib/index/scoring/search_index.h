#pragma once

#include <span>
#include <vector>

#include <faiss/Index.h>

#include "lib/index/scoring/query.h"

namespace firth {

// FAISS has moved its idx_t between releases.
using FaissId = int64_t;

// A FAISS index that also takes firth's queries, each with its own k, metric and filters.
class SearchIndex : public faiss::Index {
 public:
  // Thread-safe, and runs on the calling thread.
  virtual std::vector<Answer> Search(std::span<const Query* const> queries) const = 0;

  // FAISS's call, on up to `threads` threads. Its "distances" are our scores, but squared under the
  // Euclidean metric. Search parameters are refused; Query has the filters.
  void search(FaissId n, const float* x, FaissId k, float* distances, FaissId* labels,
              const faiss::SearchParameters* params = nullptr) const override;

  size_t threads;

 protected:
  SearchIndex(size_t dimension, v1::Metric metric, size_t thread_count);

  v1::Metric metric() const { return metric_; }

 private:
  v1::Metric metric_;
};

}  // namespace firth
