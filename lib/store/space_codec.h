// A Space as the arrays of one Database.
#pragma once

#include "lib/space/space.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

namespace firth {

constexpr uint32_t kFormatVersion = 1;

// Fills in the record's shape, format version and time.
Status WriteSpace(const fs::path& folder, const Space& space);

StatusOr<v1::SpaceRecord> ReadRecord(const Database& database);
StatusOr<Space> ReadSpace(const Database& database, Parts parts);

}  // namespace firth
