// JSON in the place of a small table.
#pragma once

#include "lib/records/records.h"
#include "lib/records/table.h"

namespace firth {

// Visits each line or item of `format`, which is kJsonLines or kJson, with its "FILE:LINE".
Status ForEachJsonValue(
    Input& input, DocumentLayout format,
    absl::FunctionRef<Status(std::string_view json, const std::string& place)> visit);

// A list is a row. Objects give a header of the first one's fields, and then a row each.
Status ReadJsonTable(Input& input, DocumentLayout format, TableRowVisitor visit);

}  // namespace firth
