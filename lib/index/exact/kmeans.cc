#include "lib/index/exact/kmeans.h"

#include <algorithm>
#include <array>

#include <faiss/Clustering.h>
#include <faiss/impl/FaissException.h>

#include "lib/linalg/dense.h"
#include "lib/simd/row_ops.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

struct Abandoned : std::exception {};

// Finds each point's centre for FAISS. An exception is the only way out of FAISS's loop.
class CenterIndex final : public ExactIndex {
 public:
  CenterIndex(size_t dimension, const KMeansOptions& options)
      : ExactIndex(dimension, options.metric, options.threads), abandoned(options.abandoned) {}

  void search(FaissId n, const float* x, FaissId k, float* distances, FaissId* labels,
              const faiss::SearchParameters* params) const override {
    // Among few centres, readying a point for a scan of codes costs more than all its products.
    constexpr FaissId kFewCenters = 128;
    if (params != nullptr || k != 1 || ntotal > kFewCenters || metric_type != faiss::METRIC_L2)
      return ExactIndex::search(n, x, k, distances, labels, params);
    ParallelFor(threads, n, 256, [&](size_t begin, size_t end) {
      CheckWanted();
      AssignByProducts(end - begin, x + begin * d, distances + begin, labels + begin);
    });
  }

  std::function<bool()> abandoned;

 private:
  std::vector<Answer> AnswerAll(std::span<const Query* const> queries) const override {
    CheckWanted();
    return ExactIndex::AnswerAll(queries);
  }

  void CheckWanted() const {
    if (abandoned && abandoned()) throw Abandoned();
  }

  // The nearest centre c has the least |c|^2 - 2 x.c. If a product overflows, the scan decides.
  void AssignByProducts(size_t count, const float* x, float* distances, FaissId* labels) const {
    const Matrix& centers = *scorer().vectors().dense();
    std::vector<const float*> rows(ntotal);
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = centers.data(i);
    Matrix point(1, d);
    std::vector<float> keys(ntotal);
    for (size_t i = 0; i < count; ++i) {
      std::copy_n(x + i * d, d, point.data());
      simd::DotProducts(std::array{point.data()}, rows, d, keys.data());
      for (size_t j = 0; j < keys.size(); ++j)
        keys[j] = scorer().length(j) * scorer().length(j) - 2 * keys[j];
      if (!simd::AllFinite(keys))
        return ExactIndex::search(count, x, 1, distances, labels, nullptr);
      labels[i] = std::ranges::min_element(keys) - keys.begin();
      distances[i] = simd::SquaredDistance(point[0], centers[labels[i]]);
    }
  }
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
  auto centers = std::make_unique<CenterIndex>(dimension, options);
  try {
    clustering.train(points.size() / dimension, points.data(), *centers);
  } catch (const Abandoned&) {
    return absl::CancelledError("the call was abandoned");
  } catch (const faiss::FaissException& error) {
    return Invalid("the vectors cannot be clustered: {}", ReasonOf(error));
  }
  centers->abandoned = nullptr;
  return centers;
}

}  // namespace firth
