#pragma once

#include <span>

#include "lib/space/vectors.h"

namespace firth {

// If this thread has had to wait for the disk since its last call, asks for all of `rows` at once,
// so that their reads overlap. Otherwise it costs one system call.
void ReadAheadIfCold(const Vectors& vectors, std::span<const WordId> rows);

}  // namespace firth
