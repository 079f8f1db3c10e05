#include "lib/index/factory/effort_search.h"

#include <algorithm>
#include <cmath>

#include <faiss/IndexHNSW.h>
#include <faiss/IndexIVFFastScan.h>

#include "lib/index/factory/factory_string.h"
#include "lib/linalg/dense.h"

namespace firth {

EffortSearch::EffortSearch(faiss::Index& index)
    : index_(index),
      is_hnsw_(dynamic_cast<faiss::IndexHNSW*>(&InnerIndex(index)) != nullptr),
      ivf_(dynamic_cast<faiss::IndexIVF*>(&InnerIndex(index))),
      nprobe_(dynamic_cast<faiss::IndexIVFFastScan*>(ivf_) != nullptr ? &ivf_->nprobe : nullptr) {}

EffortSearch::Found EffortSearch::operator()(std::span<const float> vector, size_t wanted,
                                             double effort) const {
  // Scoring a row exactly takes about as long as scanning this many codes of a list.
  constexpr size_t kCostOfRow = 8;
  // A unit of effort takes a list, or enough short ones to hold this many rows. It adds about as
  // much work in rows to score, since coarse codes miss as many neighbours as too few lists do.
  constexpr double kLeastRowsPerEffort = 64;
  const size_t rows = index_.ntotal;
  const size_t count = std::min<size_t>(rows, wanted + 2 * effort * std::sqrt(wanted));
  std::vector<float> distances(count);
  std::vector<FaissId> labels(count, -1);
  Found found{.rows_met = kCostOfRow * count};
  const LinearAlgebraThreads scope(1);
  if (ivf_ != nullptr) {
    const double lists = effort * std::max(1.0, kLeastRowsPerEffort * ivf_->nlist / rows);
    const size_t probes = std::min<size_t>(ivf_->nlist, std::ceil(lists));
    SearchLists(vector.data(), probes, distances, labels.data());
    found.rows_met += probes * rows / ivf_->nlist;
  } else {
    faiss::SearchParametersHNSW hnsw;
    hnsw.efSearch = count;
    index_.search(1, vector.data(), count, distances.data(), labels.data(),
                  is_hnsw_ ? &hnsw : nullptr);
  }
  std::ranges::copy_if(labels, std::back_inserter(found.rows), [](FaissId id) { return id >= 0; });
  return found;
}

void EffortSearch::SearchLists(const float* vector, size_t probes, std::span<float> distances,
                               FaissId* labels) const {
  const auto search = [&](const faiss::SearchParameters* parameters) {
    index_.search(1, vector, distances.size(), distances.data(), labels, parameters);
  };
  if (nprobe_ == nullptr) {
    faiss::SearchParametersHNSW centers;
    centers.efSearch = std::max<size_t>(centers.efSearch, probes);
    faiss::SearchParametersIVF parameters;
    parameters.nprobe = probes;
    if (dynamic_cast<const faiss::IndexHNSW*>(ivf_->quantizer) != nullptr)
      parameters.quantizer_params = &centers;
    return search(&parameters);
  }
  if (const absl::ReaderMutexLock lock(&mutex_); *nprobe_ == probes) return search(nullptr);
  const absl::WriterMutexLock lock(&mutex_);
  *nprobe_ = probes;
  search(nullptr);
}

}  // namespace firth
