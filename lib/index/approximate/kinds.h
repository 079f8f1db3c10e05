// The kinds of approximate index that a space may name: "graph", or a FAISS factory string.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lib/index/calibration/approximate_index.h"

namespace firth {

constexpr const char* kGraphKind = "graph";
// The part of a space that holds its index.
constexpr const char* kApproximatePart = "approximate";

// Finds out quickly whether there can be such an index. Without a dimension, it checks less.
Status CheckIndexKind(const std::string& kind, std::optional<size_t> dimension, v1::Metric metric);

// Not yet built or opened. `exact` must outlive it.
std::unique_ptr<ApproximateIndex> MakeApproximateIndex(const std::string& kind,
                                                       const ExactIndex& exact, size_t threads);

// Builds the index that the space's record names, if any, in place of whichever its parts hold.
// Returns the highest recall that it reaches, or nothing if the space is too small for a graph.
StatusOr<std::optional<double>> AddApproximateIndex(Space& space, size_t threads);

}  // namespace firth
