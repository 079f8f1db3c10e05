#include "lib/index/factory/training.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include <faiss/IndexIVFPQ.h>
#include <faiss/IndexNSG.h>
#include <faiss/IndexPQ.h>

#include "lib/index/factory/list_finder.h"
#include "lib/linalg/dense.h"

namespace firth {
namespace {

// `count` rows, evenly spread over [first, end), without padding.
std::vector<float> GatherRows(const Scorer& scorer, v1::Metric metric, size_t first, size_t end,
                              size_t count) {
  std::vector<float> values;
  values.reserve(count * scorer.dimension());
  for (size_t i = 0; i < count; ++i) {
    const WordId row = first + i * (end - first) / count;
    const double length = metric == v1::METRIC_COSINE ? scorer.length(row) : 1;
    for (const float value : scorer.vectors().Row(row))
      values.push_back(length > 0 ? value / length : 0);
  }
  return values;
}

// Polysemous codes take minutes to train, for a filter that we never use. A small sample needs no
// warning from FAISS, as calibration measures what came of it.
template <typename WithProductQuantizer>
void TrainPlainCodes(faiss::Index& index) {
  if (auto* coded = dynamic_cast<WithProductQuantizer*>(&index)) {
    coded->do_polysemous_training = false;
    coded->pq.cp.min_points_per_centroid = 1;
  }
}

}  // namespace

Status TrainAndFill(faiss::Index& index, const Scorer& scorer, v1::Metric metric, size_t threads,
                    const std::function<bool()>& abandoned) {
  // FAISS asks for 39 points for each centre, and an 8-bit quantizer has 256 centres.
  constexpr size_t kPointsPerCenter = 40;
  constexpr size_t kLeastSample = 1 << 15;
  const LinearAlgebraThreads scope(threads);
  const size_t rows = scorer.rows();
  faiss::Index& inner = InnerIndex(index);
  FIRTH_RETURN_IF_ERROR(CheckEnoughVectors(inner, rows));
  size_t sample = kLeastSample;
  if (auto* ivf = dynamic_cast<faiss::IndexIVF*>(&inner)) {
    ivf->cp.min_points_per_centroid = 1;
    sample = std::max(sample, kPointsPerCenter * std::min<size_t>(ivf->nlist, kLeastSample));
    sample = std::max(sample, ivf->nlist);
  }
  sample = std::min(sample, rows);
  TrainPlainCodes<faiss::IndexPQ>(inner);
  TrainPlainCodes<faiss::IndexIVFPQ>(inner);

  ListFinder finder(index, threads);
  if (!index.is_trained) index.train(sample, GatherRows(scorer, metric, 0, rows, sample).data());
  finder.KeepCenters();
  // Batches spare a second copy of the vectors, but an NSG can be filled only once.
  const size_t batch = dynamic_cast<faiss::IndexNSG*>(&inner) != nullptr ? rows : kLeastSample;
  for (size_t first = 0; first < rows; first += batch) {
    if (abandoned()) return absl::CancelledError();
    const size_t count = std::min(batch, rows - first);
    index.add(count, GatherRows(scorer, metric, first, first + count, count).data());
  }
  return OkStatus();
}

}  // namespace firth
