#include <algorithm>

#include "lib/index/exact/kmeans.h"
#include "server/geometry/layout.h"

namespace firth {

StatusOr<std::vector<uint32_t>> ClusterPoints(const Points& points, size_t clusters, uint32_t seed,
                                              size_t threads, const IsAbandoned& abandoned) {
  // A short list can afford many starts, and needs them: one bad start merges two groups.
  const size_t work = points.size() * (points.dimension + 200) * (clusters + 10);
  const KMeansOptions options{.clusters = clusters,
                              .iterations = 20,
                              .restarts = std::clamp<int>(100'000'000 / work, 1, 30),
                              .seed = static_cast<int>(seed),
                              .threads = points.size() < 5000 ? 1 : threads,
                              .abandoned = abandoned};
  FIRTH_ASSIGN_OR_RETURN(const auto centers, FindCenters(points.values, points.dimension, options));
  std::vector<FaissId> nearest(points.size());
  centers->assign(points.size(), points.values.data(), nearest.data());
  std::vector<uint32_t> numbers(clusters, UINT32_MAX);
  std::vector<uint32_t> assigned;
  uint32_t used = 0;
  for (const FaissId center : nearest) {
    if (numbers[center] == UINT32_MAX) numbers[center] = used++;
    assigned.push_back(numbers[center]);
  }
  return assigned;
}

}  // namespace firth
