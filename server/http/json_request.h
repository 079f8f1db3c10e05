#pragma once

#include <string_view>

#include <google/protobuf/message.h>

#include "lib/base/memory_budget.h"

namespace firth {

// The most memory that simdjson needs to parse `json`.
size_t JsonParserBytes(std::string_view json);

// Parses proto3's JSON, once `memory` has grown by what that takes. It knows no maps, bytes or
// well-known types, which our requests lack. Protobuf's own parser cannot say what it will
// allocate, and takes longer over a small request than the whole of the rest of the call.
Status ParseJsonWithin(Reservation& memory, std::string_view json,
                       google::protobuf::Message& message);

}  // namespace firth
