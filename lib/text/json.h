#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/message.h>

namespace firth {

// proto3's JSON on one line, with the proto's own field names and with fields that are zero. It has
// no maps or bytes, which our messages lack. Protobuf's own printer takes 600 ns for each float.
std::string ToJson(const google::protobuf::Message& message);

// `text` as a JSON string, in quotes.
std::string JsonString(std::string_view text);

}  // namespace firth
