#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/message.h>

namespace firth {

// One line, with the proto's own field names and with fields that are zero.
std::string ToJson(const google::protobuf::Message& message);

// `text` as a JSON string, in quotes.
std::string JsonString(std::string_view text);

}  // namespace firth
