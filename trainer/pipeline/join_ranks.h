#pragma once

#include <memory>

#include "lib/base/status.h"
#include "trainer/corpus/ranks.h"

namespace firth {

// Null unless an MPI launcher started this process beside others.
StatusOr<std::unique_ptr<Ranks>> JoinRanks();

}  // namespace firth
