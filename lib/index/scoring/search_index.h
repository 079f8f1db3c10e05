#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <faiss/Index.h>

#include "lib/index/scoring/query.h"
#include "lib/index/scoring/scorer.h"

namespace firth {

// FAISS has moved its idx_t between releases.
using FaissId = int64_t;

// What our indexes take beside FAISS's selector. An exact index ignores `recall` and `effort`.
struct SearchParameters : faiss::SearchParameters {
  std::optional<double> recall;  // In place of the index's own.
  double effort = 0;             // As in Query.
};

// Searches that FAISS's arguments cannot express: each has its own k, metric and filters, and may
// name stored rows or multiply its terms. They stand in for the call's vectors, and their answers,
// whose scores are doubles, for its distances and labels.
struct QueryParameters final : faiss::SearchParameters {
  std::span<const Query* const> queries;
  std::vector<Answer>* answers = nullptr;
};

// A FAISS index whose every score comes from a Scorer. Its "distances" are those scores, but
// squared under the Euclidean metric; under cosine, it tells FAISS that they are inner products.
// As in FAISS, const calls may run at once, a change needs the index to itself, ids are places, and
// errors are thrown as FaissException.
class SearchIndex : public faiss::Index {
 public:
  // `search` with QueryParameters, which runs on the calling thread.
  std::vector<Answer> Search(std::span<const Query* const> queries) const;

  // These run on up to `threads` threads. A vector that is not finite finds nothing.
  void search(FaissId n, const float* x, FaissId k, float* distances, FaissId* labels,
              const faiss::SearchParameters* params = nullptr) const override;
  void range_search(FaissId n, const float* x, float radius, faiss::RangeSearchResult* result,
                    const faiss::SearchParameters* params = nullptr) const override;

  void reconstruct(FaissId key, float* values) const override;
  faiss::DistanceComputer* get_distance_computer() const override;

  void AddRowsOf(const SearchIndex& other);
  // Moves every row of `other`, which must be one of ours with the same metric, to the end.
  void merge_from(faiss::Index& other, FaissId add_id = 0) override;
  void check_compatible_for_merge(const faiss::Index& other) const override;

  // Valid until the next change.
  virtual const Scorer& scorer() const = 0;
  // The metric of FAISS's calls; a Query has its own.
  v1::Metric metric() const { return metric_; }

  size_t threads;
  // What a FAISS call without parameters asks of an approximate index, as nprobe does of an IVF.
  double recall = 0.95;

 protected:
  SearchIndex(size_t dimension, v1::Metric metric, size_t thread_count);

  // The work behind every kind of search, on the calling thread.
  virtual std::vector<Answer> AnswerAll(std::span<const Query* const> queries) const = 0;

 private:
  template <typename Take>
  void SearchVectors(FaissId n, const float* x, Query model, const faiss::SearchParameters* params,
                     Take take) const;

  v1::Metric metric_;
};

// An exception's message, without the function, source line and C++ condition that FAISS adds.
std::string ReasonOf(const std::exception& error);

}  // namespace firth
