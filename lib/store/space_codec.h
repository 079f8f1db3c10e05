// A Space as one Database.
#pragma once

#include "lib/space/space.h"
#include "lib/store/database.h"

namespace firth {

constexpr uint32_t kFormatVersion = 2;

// Fills in the record's shape, format version and time.
Status WriteSpace(const fs::path& folder, const Space& space);

StatusOr<v1::SpaceRecord> ReadRecord(const Database& database);
StatusOr<Space> ReadSpace(const Database& database, bool training_state, Verification verification);

}  // namespace firth
