#include "lib/index/graph/clusters.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/index/exact/kmeans.h"
#include "lib/index/graph/read_whole.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

// Every `step`th row at length 1, without padding.
std::vector<float> UnitRows(const Scorer& scorer, size_t step) {
  std::vector<float> points;
  points.reserve(CeilDiv(scorer.rows(), step) * scorer.dimension());
  for (size_t row = 0; row < scorer.rows(); row += step) {
    const double scale = scorer.length(row) > 0 ? 1 / scorer.length(row) : 0;
    for (const float value : scorer.vectors().DenseRow(row)) points.push_back(value * scale);
  }
  return points;
}

}  // namespace

Clusters::Clusters(std::unique_ptr<ExactIndex> centers) : centers_(std::move(centers)) {}

StatusOr<Clusters> Clusters::Find(const Scorer& scorer, size_t threads,
                                  const std::function<bool()>& abandoned) {
  const size_t rows = scorer.rows();
  const KMeansOptions options{.clusters = static_cast<size_t>(1.5 * std::sqrt(rows)),
                              .metric = v1::METRIC_COSINE,
                              .iterations = 8,
                              .threads = threads,
                              .abandoned = abandoned};
  constexpr size_t kPointsPerCluster = 32;
  const size_t step = std::max<size_t>(1, rows / (kPointsPerCluster * options.clusters));
  FIRTH_ASSIGN_OR_RETURN(auto centers,
                         FindCenters(UnitRows(scorer, step), scorer.dimension(), options));
  Clusters clusters(std::move(centers));

  // Rows are placed as queries are routed, so a stored vector always finds its own cluster.
  std::vector<uint32_t> homes(rows);
  ParallelFor(threads, rows, 1024, [&](size_t begin, size_t end) {
    if (abandoned()) return;
    for (WordId row = begin; row < end; ++row) {
      const Query query{.terms = {{.row = row}}};
      homes[row] = Tour(clusters, Selection(scorer, query)).Next().value_or(0);
    }
  });
  if (abandoned()) return absl::CancelledError();
  Buffer<WordId> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](WordId row) { return homes[row]; });
  Buffer<uint32_t> starts(options.clusters + 1);
  for (const uint32_t home : homes) ++starts[home + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  clusters.order_ = Array(std::move(order));
  clusters.starts_ = Array(std::move(starts));
  return clusters;
}

StatusOr<Clusters> Clusters::Open(const Scorer& scorer, const Part& part) {
  FIRTH_ASSIGN_OR_RETURN(const Array<float> values, part.Get<float>("centers"));
  const size_t count = values.size() / scorer.dimension();
  Clusters clusters(std::make_unique<ExactIndex>(scorer.dimension(), v1::METRIC_COSINE, 1));
  clusters.centers_->add(count, values.data());
  FIRTH_ASSIGN_OR_RETURN(clusters.order_, ReadWhole<WordId>(part, "order", scorer.rows()));
  FIRTH_ASSIGN_OR_RETURN(clusters.starts_, ReadWhole<uint32_t>(part, "starts", count + 1));
  return clusters;
}

void Clusters::Save(Part& part) const {
  Buffer<float> values(centers_->ntotal * centers_->d);
  centers_->reconstruct_n(0, centers_->ntotal, values.data());
  part.Put("centers", Array(std::move(values)));
  part.Put("order", order_);
  part.Put("starts", starts_);
}

Clusters::Tour::Tour(const Clusters& clusters, const Selection& selection) {
  const Codes& codes = clusters.centers_->codes();
  std::vector<uint32_t> weights;
  simd::CodeQuery query = codes.Encode(selection, weights);
  bounds_.resize(codes.blocks() * simd::kBlockRows);
  query.every_bound = bounds_.data();
  simd::ScanCodes(codes.view(), 0, codes.blocks(), {&query, 1}, nullptr, nullptr);
  bounds_.resize(codes.rows());
}

std::optional<uint32_t> Clusters::Tour::Next() {
  const size_t best = simd::IndexOfMax(bounds_);
  if (std::exchange(bounds_[best], -HUGE_VALF) == -HUGE_VALF) return std::nullopt;
  return best;
}

}  // namespace firth
