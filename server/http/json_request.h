#pragma once

#include <string_view>

#include <google/protobuf/message.h>

#include "lib/base/memory_budget.h"

namespace firth {

// The most memory that simdjson needs to parse `json`.
size_t JsonParserBytes(std::string_view json);

// Parses proto3's JSON, once `memory` has grown by what that takes. Of the well-known types it
// has only Value, ListValue and Struct, and it has no other maps and no bytes: our requests lack
// them. Protobuf's own parser cannot say what it will allocate, and is slow to start.
Status ParseJsonWithin(Reservation& memory, std::string_view json,
                       google::protobuf::Message& message);

}  // namespace firth
