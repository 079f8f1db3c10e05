#pragma once

#include "lib/space/space.h"
#include "lib/store/database.h"

namespace firth {

// Copies a version of format 1 into `space`, which already has its record.
Status ReadFormat1(const Database& database, bool training_state, Space& space);

// Adds to a record of format 1 what was then implied by its model.
void CompleteFormat1Record(v1::SpaceRecord& record);

// The record that is stored as the array `name`.
Status ParseRecord(const Database& database, const std::string& name, v1::SpaceRecord& record);

}  // namespace firth
