#pragma once

#include <string>
#include <vector>

#include "firth/client.h"
#include "firth/v1/evaluation.pb.h"
#include "lib/base/status.h"

namespace firth {

struct DifferenceOptions {
  uint32_t k = 10;                   // Neighbours of each word, and results of each query.
  uint32_t most_frequent = 10'000;   // Of the new version's words that both have.
  uint32_t shown = 20;               // Of each kind of change.
  std::vector<std::string> queries;  // For search spaces. If empty, some of their words.
};

// Compares scores and results, not coordinates, so the two need not be aligned or of one model.
StatusOr<v1::Difference> CompareSpaces(const Client& client, const std::string& old_space,
                                       const std::string& new_space,
                                       const DifferenceOptions& options);

}  // namespace firth
