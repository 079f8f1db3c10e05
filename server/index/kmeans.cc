#include "server/index/kmeans.h"

#include <faiss/Clustering.h>

#include "lib/linalg/dense.h"

namespace firth {
namespace {

struct Abandoned : std::exception {};

// An exception is the only way out of FAISS's loop.
class InterruptibleIndex final : public ExactIndex {
 public:
  InterruptibleIndex(size_t dimension, const KMeansOptions& options)
      : ExactIndex(dimension, options.metric, options.threads), abandoned(options.abandoned) {}

  std::vector<Answer> Search(std::span<const Query* const> queries) const override {
    if (abandoned && abandoned()) throw Abandoned();
    return ExactIndex::Search(queries);
  }

  std::function<bool()> abandoned;
};

}  // namespace

StatusOr<std::unique_ptr<ExactIndex>> FindCenters(std::span<const float> points, size_t dimension,
                                                  const KMeansOptions& options) {
  SetLinearAlgebraThreads(options.threads);
  faiss::Clustering clustering(dimension, options.clusters);
  clustering.niter = options.iterations;
  clustering.nredo = options.restarts;
  clustering.spherical = options.metric == v1::METRIC_COSINE;
  clustering.min_points_per_centroid = 1;
  clustering.max_points_per_centroid = options.points_per_cluster;
  clustering.seed = options.seed & 0xFFFFFF;
  auto centers = std::make_unique<InterruptibleIndex>(dimension, options);
  try {
    clustering.train(points.size() / dimension, points.data(), *centers);
  } catch (const Abandoned&) {
    return absl::CancelledError("the call was abandoned");
  }
  centers->abandoned = nullptr;
  return centers;
}

}  // namespace firth
