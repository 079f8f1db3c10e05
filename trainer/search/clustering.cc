#include "trainer/search/clustering.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/parallel.h"
#include "lib/index/exact/kmeans.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

constexpr size_t kFewestClustered = 2000;

StatusOr<QuantizedMatrix> FindSampleCenters(const QuantizedMatrix& vectors, size_t threads) {
  // With more clusters a search would spend longer on the centres than it saves on their passages.
  const KMeansOptions options{.clusters = static_cast<size_t>(2 * std::sqrt(vectors.rows())),
                              .metric = v1::METRIC_COSINE,
                              .iterations = 8,
                              .threads = threads};
  constexpr size_t kPointsPerCluster = 40;
  const size_t count = std::min(vectors.rows(), kPointsPerCluster * options.clusters);
  std::vector<float> sample;
  sample.reserve(count * vectors.columns());
  for (size_t i = 0; i < count; ++i) {
    std::vector<float> row = vectors[i * vectors.rows() / count];
    if (simd::Dot(row, row) == 0) row[0] = 1;  // A passage with no word has no direction.
    sample.insert(sample.end(), row.begin(), row.end());
  }
  FIRTH_ASSIGN_OR_RETURN(const std::unique_ptr<ExactIndex> centers,
                         FindCenters(sample, vectors.columns(), options));
  return QuantizedMatrix(*centers->scorer().vectors().dense(), QuantizedMatrix::Precision::kInt8);
}

}  // namespace

StatusOr<Partition> PartitionVectors(const QuantizedMatrix& vectors, size_t threads) {
  Partition partition;
  partition.order.resize(vectors.rows());
  std::iota(partition.order.begin(), partition.order.end(), 0);
  if (vectors.rows() < kFewestClustered) return partition;
  FIRTH_ASSIGN_OR_RETURN(partition.centers, FindSampleCenters(vectors, threads));
  const size_t clusters = partition.centers.rows();
  const Matrix centers = partition.centers.ToMatrix();
  std::vector<const float*> center_rows(clusters);
  for (size_t i = 0; i < clusters; ++i) center_rows[i] = centers.data(i);

  std::vector<uint32_t> homes(vectors.rows());
  ParallelFor(threads, vectors.rows(), 64, [&](size_t begin, size_t end) {
    std::vector<simd::ByteRow> rows;
    for (size_t i = begin; i < end; ++i) rows.push_back(vectors.Bytes(i));
    // So many centres stay in the first-level cache while the rows pass over them.
    constexpr size_t kCentersAtOnce = 24;
    std::vector<float> cosines(rows.size() * kCentersAtOnce);
    std::vector<float> best(rows.size(), -HUGE_VALF);
    for (size_t first = 0; first < clusters; first += kCentersAtOnce) {
      const size_t count = std::min(kCentersAtOnce, clusters - first);
      simd::DotByteRows(rows, std::span(center_rows).subspan(first, count), vectors.columns(),
                        cosines.data());
      for (size_t i = 0; i < rows.size(); ++i) {
        for (size_t j = 0; j < count; ++j) {
          if (cosines[i * count + j] <= best[i]) continue;
          best[i] = cosines[i * count + j];
          homes[begin + i] = first + j;
        }
      }
    }
  });
  std::ranges::stable_sort(partition.order, {}, [&](uint32_t row) { return homes[row]; });
  partition.starts.resize(clusters + 1);
  for (const uint32_t home : homes) ++partition.starts[home + 1];
  std::partial_sum(partition.starts.begin(), partition.starts.end(), partition.starts.begin());
  return partition;
}

}  // namespace firth
