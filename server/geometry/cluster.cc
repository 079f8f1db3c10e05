#include <algorithm>
#include <iterator>
#include <random>

#include "lib/index/exact/kmeans.h"
#include "server/geometry/layout.h"

namespace firth {
namespace {

constexpr int kIterations = 20;
// The centres are found from a sample, of the size that FAISS itself would draw.
constexpr size_t kSampledPerCluster = 256;
constexpr size_t kAssignedAtOnce = 4096;

// A short list can afford many starts, and needs them: one bad start merges two groups.
int RestartsFor(size_t count, size_t columns, size_t clusters) {
  const size_t work = std::max<size_t>(1, count) * (columns + 200) * (clusters + 10);
  return std::clamp<int>(100'000'000 / work, 1, 30);
}

}  // namespace

StatusOr<std::vector<uint32_t>> ClusterRows(const PointMaker& maker, std::span<const WordId> rows,
                                            size_t clusters, uint32_t seed, size_t threads,
                                            const IsAbandoned& abandoned) {
  std::vector<WordId> sample;
  std::ranges::sample(rows, std::back_inserter(sample), kSampledPerCluster * clusters,
                      std::mt19937(seed));
  Points points = maker.Make(sample);
  const KMeansOptions options{.clusters = clusters,
                              .iterations = kIterations,
                              .restarts = RestartsFor(rows.size(), points.dimension, clusters),
                              .points_per_cluster = kSampledPerCluster,
                              .seed = static_cast<int>(seed),
                              .threads = rows.size() < 5000 ? 1 : threads,
                              .abandoned = abandoned};
  FIRTH_ASSIGN_OR_RETURN(const auto centers, FindCenters(points.values, points.dimension, options));
  std::vector<uint32_t> numbers(clusters, UINT32_MAX);
  std::vector<uint32_t> assigned;
  uint32_t used = 0;
  while (assigned.size() < rows.size()) {
    if (abandoned()) return absl::CancelledError();
    points = maker.Make(
        rows.subspan(assigned.size(), std::min(kAssignedAtOnce, rows.size() - assigned.size())));
    std::vector<FaissId> nearest(points.size());
    centers->assign(points.size(), points.values.data(), nearest.data());
    for (const FaissId center : nearest) {
      if (numbers[center] == UINT32_MAX) numbers[center] = used++;
      assigned.push_back(numbers[center]);
    }
  }
  return assigned;
}

LayoutCost CostOfClusters(const Scorer& scorer, size_t count, size_t clusters) {
  const size_t columns = PointMaker::MostColumns(scorer, count);
  const double sampled = std::min(count, kSampledPerCluster * clusters);
  const double assignments = sampled * kIterations * RestartsFor(count, columns, clusters) + count;
  // FAISS and the index keep a few copies of the centres. A scan of codes is 16 times as quick as
  // the products that it stands for.
  const double points = sampled + std::min(count, kAssignedAtOnce) + 5.0 * clusters;
  return {assignments * columns * (8 + clusters / 16.0),
          sizeof(float) * (points * columns + 2.0 * scorer.dimension() + 8.0 * count)};
}

}  // namespace firth
