#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace firth {

// Pearson's correlation of the ranks, with ties sharing their mean rank. Nothing if either side is
// constant.
std::optional<double> Spearman(std::span<const double> a, std::span<const double> b);

// The share of items that have their cluster's commonest category.
double Purity(std::span<const uint32_t> clusters, std::span<const std::string> categories);

}  // namespace firth
