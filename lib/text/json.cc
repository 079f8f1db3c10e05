#include "lib/text/json.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include "lib/text/utf8.h"

namespace firth {

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  return google::protobuf::util::MessageToJsonString(message, &json, options).ok() ? json : "null";
}

std::string JsonString(std::string_view text) {
  google::protobuf::StringValue value;
  value.set_value(EscapeInvalidUtf8(text));
  return ToJson(value);
}

}  // namespace firth
