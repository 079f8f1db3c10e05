#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/simd/tsne_forces.h"
#include "lib/simd/vector_ops.h"
#include "server/geometry/layout.h"

namespace firth {
namespace {

// Turns one point's squared distances into p(j | i), eq. 1, bisecting for the Gaussian's precision
// at which they have the given perplexity.
void ToConditionals(size_t self, double perplexity, std::span<float> row) {
  row[self] = HUGE_VALF;
  const float nearest = std::ranges::min(row);
  std::vector<float> gaps(row.size());
  double mean_gap = 1e-30;
  for (size_t j = 0; j < row.size(); ++j) mean_gap += gaps[j] = j == self ? 0 : row[j] - nearest;
  mean_gap /= row.size();
  double low = -20;  // The precision is 2^exponent / mean_gap.
  double high = 30;
  double total = 0;
  for (int round = 0; round < 20; ++round) {
    const double exponent = (low + high) / 2;
    const double precision = std::exp2(exponent) / mean_gap;
    total = 0;
    double weighted = 0;
    for (size_t j = 0; j < row.size(); ++j) {
      const float cost = precision * gaps[j];
      row[j] = j == self || cost > 40 ? 0 : std::exp(-cost);
      total += row[j];
      weighted += row[j] * precision * gaps[j];
    }
    (std::log(total) + weighted / total > std::log(perplexity) ? low : high) = exponent;
  }
  for (float& value : row) value /= total;
}

constexpr int kEarlyRounds = 250;
constexpr int kRounds = 750;
constexpr double kLeastSpread = 0.01;

// Centres an axis, and widens it if it is shrinking toward the limits of float.
void KeepOpen(std::span<float> axis) {
  const double mean = std::accumulate(axis.begin(), axis.end(), 0.0) / axis.size();
  double squares = 0;
  for (const float value : axis) squares += (value - mean) * (value - mean);
  const double scale =
      squares > 0 ? std::max(1.0, kLeastSpread / std::sqrt(squares / axis.size())) : 1;
  for (float& value : axis) value = (value - mean) * scale;
}

StatusOr<Matrix> Affinities(const Points& points, double perplexity, const IsAbandoned& abandoned) {
  const size_t count = points.size();
  Matrix affinities(count, count);
  for (size_t i = 0; i < count; ++i) {
    if (abandoned()) return absl::CancelledError();
    for (size_t j = 0; j < i; ++j) {
      affinities[i][j] = affinities[j][i] =
          std::min(1e37, simd::SquaredDistance(points[i], points[j]));
    }
  }
  for (size_t i = 0; i < count; ++i) {
    if (abandoned()) return absl::CancelledError();
    ToConditionals(i, perplexity, affinities[i]);
  }
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i; ++j) {
      affinities[i][j] = affinities[j][i] = (affinities[i][j] + affinities[j][i]) / (2 * count);
    }
  }
  return affinities;
}

}  // namespace

StatusOr<std::vector<Position>> ProjectByTsne(const Points& points, double perplexity,
                                              const IsAbandoned& abandoned) {
  FIRTH_ASSIGN_OR_RETURN(std::vector<Position> positions, ProjectByMds(points));
  const size_t count = points.size();
  if (count < 3) return positions;
  FIRTH_ASSIGN_OR_RETURN(const Matrix affinities, Affinities(points, perplexity, abandoned));
  Matrix map(2, count);
  double widest = 1e-300;
  for (const Position& position : positions) widest = std::max(widest, std::abs(position.x));
  for (size_t i = 0; i < count; ++i) {
    map[0][i] = kLeastSpread * positions[i].x / widest;
    map[1][i] = kLeastSpread * positions[i].y / widest;
  }

  // Descent on eq. 5 with momentum, a gain for each coordinate and early exaggeration.
  std::vector<simd::TsneForces> forces(count);
  std::vector<double> velocities(2 * count);
  std::vector<double> gains(2 * count, 1);
  for (int round = 0; round < kRounds; ++round) {
    if (abandoned()) return absl::CancelledError("the call was abandoned");
    if (round <= kEarlyRounds) {
      for (size_t axis = 0; axis < 2; ++axis) KeepOpen(map[axis]);
    }
    double normalizer = 0;
    for (size_t i = 0; i < count; ++i) {
      forces[i] = simd::SumTsneForces(map.data(0), map.data(1), affinities.data(i), count, i);
      normalizer += forces[i].kernel_sum;
    }
    // The usual factor of 12 would pull a short list of loosely grouped words into one point.
    const double exaggeration = round < kEarlyRounds ? std::clamp(count / 400.0, 1.0, 12.0) : 1;
    const double momentum = round < kEarlyRounds ? 0.5 : 0.8;
    for (size_t at = 0; at < 2 * count; ++at) {
      const size_t i = at / 2;
      const size_t axis = at % 2;
      const double gradient =
          exaggeration * forces[i].attraction[axis] - forces[i].repulsion[axis] / normalizer;
      gains[at] = gradient * velocities[at] < 0 ? gains[at] + 0.2 : std::max(0.01, gains[at] * 0.8);
      velocities[at] = momentum * velocities[at] - count / exaggeration * gains[at] * gradient;
      map[axis][i] += velocities[at];
    }
  }
  for (size_t i = 0; i < count; ++i) positions[i] = {map[0][i], map[1][i]};
  return positions;
}

LayoutCost CostOfTsne(const Scorer& scorer, size_t count) {
  const LayoutCost start = CostOfMds(scorer, count);
  const double pairs = static_cast<double>(count) * count;
  return {start.operations + pairs * (PointMaker::MostColumns(scorer, count) + 2 * kRounds),
          start.bytes + pairs * sizeof(float)};
}

}  // namespace firth
