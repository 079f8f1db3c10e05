// What `firth index` shares with the commands that take --index.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "cli/command.h"
#include "lib/index/approximate/kinds.h"

namespace firth::cli {

constexpr const char* kIndexHelp = "graph, a FAISS factory string such as IVF4096,PQ32, or none";
constexpr const char* kNoIndex = "none";

inline Status CheckIndex(const std::string& kind, std::optional<size_t> dimension = std::nullopt,
                         v1::Metric metric = v1::METRIC_COSINE) {
  return kind == kNoIndex ? OkStatus() : CheckIndexKind(kind, dimension, metric);
}

// Gives the space an approximate index of that kind in place of any other, and says how it did.
inline Status SetIndex(const std::string& kind, size_t threads, Space& space) {
  space.record.set_approximate_index(kind == kNoIndex ? "" : kind);
  if (kind != kNoIndex) Console().Note(fmt::format("building the approximate index {}", kind));
  FIRTH_ASSIGN_OR_RETURN(const std::optional<double> recall, AddApproximateIndex(space, threads));
  if (kind == kNoIndex) return OkStatus();
  if (!recall) {
    Console().Note("so few words need no graph: an exact search is as fast");
  } else {
    Console().Note(fmt::format("it serves recalls up to {:.3f}; higher ones get an exact search",
                               std::floor(*recall * 1000) / 1000));
  }
  return OkStatus();
}

}  // namespace firth::cli
