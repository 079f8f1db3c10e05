#pragma once

#include "lib/space/space.h"

namespace firth {

// Sets the two members' vectors side by side, and reduces them by PCA to the width of one.
StatusOr<Matrix> JoinMembers(const Space& topic, const Space& usage, size_t threads);

}  // namespace firth
