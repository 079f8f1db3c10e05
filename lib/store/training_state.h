// What only further training needs. It is a database of its own inside a version's folder, so it
// is published with the version and can be removed without changing what queries read.
#pragma once

#include "lib/base/file.h"
#include "lib/space/space.h"

namespace firth {

inline fs::path TrainingFolderOf(const fs::path& version) { return version / "training"; }

// Writes nothing for a space that has none.
Status WriteTrainingState(const fs::path& version, const Space& space);
// Leaves `space` as it is if the version has none.
Status ReadTrainingState(const fs::path& version, Space& space);

}  // namespace firth
