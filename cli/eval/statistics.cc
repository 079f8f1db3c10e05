#include "cli/eval/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace firth {
namespace {

// Ranks less their mean.
std::vector<double> CenteredRanks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    ranks.push_back(((equal.begin() - sorted.begin()) - (sorted.end() - equal.end())) / 2.0);
  }
  return ranks;
}

}  // namespace

std::optional<double> Spearman(std::span<const double> a, std::span<const double> b) {
  const std::vector<double> x = CenteredRanks(a);
  const std::vector<double> y = CenteredRanks(b);
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    xy += x[i] * y[i];
    xx += x[i] * x[i];
    yy += y[i] * y[i];
  }
  return xx > 0 && yy > 0 ? std::optional(xy / std::sqrt(xx * yy)) : std::nullopt;
}

double Purity(std::span<const uint32_t> clusters, std::span<const std::string> categories) {
  std::map<std::pair<uint32_t, std::string>, size_t> together;
  std::map<uint32_t, size_t> commonest;
  for (size_t i = 0; i < clusters.size(); ++i) {
    commonest[clusters[i]] =
        std::max(commonest[clusters[i]], ++together[{clusters[i], categories[i]}]);
  }
  double pure = 0;
  for (const auto& [cluster, count] : commonest) pure += count;
  return pure / clusters.size();
}

}  // namespace firth
