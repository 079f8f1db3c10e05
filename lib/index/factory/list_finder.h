#pragma once

#include <optional>
#include <vector>

#include <faiss/IndexFlat.h>
#include <faiss/IndexIVF.h>

#include "lib/index/exact/exact_index.h"
#include "lib/index/factory/factory_string.h"

namespace firth {

// While it lives, an ExactIndex stands in for the flat quantizer of `index`, if that is an IVF with
// one. It picks the same lists, with vector instructions that packaged builds of FAISS lack.
class ListFinder {
 public:
  ListFinder(faiss::Index& index, size_t threads)
      : ivf_(dynamic_cast<faiss::IndexIVF*>(&InnerIndex(index))),
        flat_(ivf_ != nullptr ? dynamic_cast<faiss::IndexFlat*>(ivf_->quantizer) : nullptr) {
    if (flat_ == nullptr) return;
    const bool euclidean = flat_->metric_type == faiss::METRIC_L2;
    centers_.emplace(flat_->d, euclidean ? v1::METRIC_EUCLIDEAN : v1::METRIC_DOT, threads);
    centers_->add(flat_->ntotal, flat_->get_xb());
    ivf_->quantizer = &*centers_;
  }
  ListFinder(const ListFinder&) = delete;
  ~ListFinder() {
    if (flat_ != nullptr) ivf_->quantizer = flat_;
  }

  // Hands the centres that training found to the IVF's own quantizer.
  void KeepCenters() {
    if (flat_ == nullptr) return;
    std::vector<float> values(centers_->ntotal * centers_->d);
    centers_->reconstruct_n(0, centers_->ntotal, values.data());
    flat_->add(centers_->ntotal, values.data());
  }

 private:
  faiss::IndexIVF* ivf_;
  faiss::IndexFlat* flat_;
  std::optional<ExactIndex> centers_;
};

}  // namespace firth
