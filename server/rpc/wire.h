#pragma once

#include <string_view>

#include <google/protobuf/message.h>

#include "lib/base/memory_budget.h"

namespace firth {

// Parses Protobuf's binary encoding, once `memory` has grown by what the message will take. That
// can be fifty times the encoding, since an empty item of a batch is two bytes long.
Status ParseWithin(Reservation& memory, std::string_view encoded,
                   google::protobuf::Message& message);

}  // namespace firth
