#pragma once

#include <string>

#include "firth/client.h"
#include "firth/v1/evaluation.pb.h"
#include "lib/base/status.h"

namespace firth {

struct DifferenceOptions {
  uint32_t k = 10;                  // Neighbours of each word.
  uint32_t most_frequent = 10'000;  // Of the new version's words that both have.
  uint32_t shown = 20;
};

// Two versions' coordinates mean nothing to each other, so their lists of neighbours are compared.
StatusOr<v1::Difference> CompareSpaces(const Client& client, const std::string& old_space,
                                       const std::string& new_space,
                                       const DifferenceOptions& options);

}  // namespace firth
