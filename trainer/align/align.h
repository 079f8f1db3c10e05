// Keeping a new version's vectors comparable with those of the version that it replaces.
#pragma once

#include "lib/base/status.h"
#include "lib/space/space.h"

namespace firth {

// The version that a new one will take the place of.
struct Replaced {
  uint32_t version;
  Space space;
  bool rotate = true;  // Otherwise the new vectors are only compared with it.
};

// Turns the words, n-grams and documents of `space` so that the words that both have lie as near
// their old places as they can (orthogonal Procrustes, Schönemann 1966). That changes no score
// within the space. The record's alignment says how near that is, or why it cannot be done.
Status AlignTo(const Replaced& replaced, size_t threads, Space& space);

// Gives a space the coordinates that its training state is in.
Status UndoAlignment(Space& space);

// For a version that keeps all the vectors of the one with this number.
void InheritAlignment(uint32_t version, v1::SpaceRecord& record);

}  // namespace firth
