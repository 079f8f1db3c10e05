#include "lib/text/json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/compile.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/time_util.h>

#include "lib/text/utf8.h"

namespace firth {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

void AppendString(std::string_view text, std::string& json) {
  json += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    if (c == '\n') {
      json += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  json += '"';
}

template <typename Number>
void AppendNumber(Number value, std::string& json) {
  if (std::isfinite(value)) {
    std::array<char, 32> digits;
    json.append(digits.data(),
                fmt::format_to(digits.data(), FMT_COMPILE("{}"), value) - digits.data());
  } else {
    AppendString(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity", json);
  }
}

void AppendMessage(const Message& message, std::string& json);

// `index` is negative for a field that is not repeated.
void AppendValue(const Message& message, const google::protobuf::Reflection& fields,
                 const FieldDescriptor* field, int index, std::string& json) {
#define FIRTH_VALUE(Type) \
  (index < 0 ? fields.Get##Type(message, field) : fields.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
      return AppendNumber(FIRTH_VALUE(Float), json);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendNumber(FIRTH_VALUE(Double), json);
    case FieldDescriptor::CPPTYPE_INT32:
      return AppendNumber(FIRTH_VALUE(Int32), json);
    case FieldDescriptor::CPPTYPE_UINT32:
      return AppendNumber(FIRTH_VALUE(UInt32), json);
    case FieldDescriptor::CPPTYPE_INT64:
      return AppendString(std::to_string(FIRTH_VALUE(Int64)), json);
    case FieldDescriptor::CPPTYPE_UINT64:
      return AppendString(std::to_string(FIRTH_VALUE(UInt64)), json);
    case FieldDescriptor::CPPTYPE_STRING:
      return AppendString(FIRTH_VALUE(String), json);
    case FieldDescriptor::CPPTYPE_ENUM:
      return AppendString(FIRTH_VALUE(Enum)->name(), json);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendMessage(FIRTH_VALUE(Message), json);
    case FieldDescriptor::CPPTYPE_BOOL:
      json += FIRTH_VALUE(Bool) ? "true" : "false";
  }
#undef FIRTH_VALUE
}

// These three are JSON's own types. An object's keys are sorted, so that a reply is repeatable.
void AppendObject(const google::protobuf::Struct& object, std::string& json) {
  std::vector<const std::string*> keys;
  for (const auto& field : object.fields()) keys.push_back(&field.first);
  std::ranges::sort(keys, [](const auto* a, const auto* b) { return *a < *b; });
  json += '{';
  for (const std::string* key : keys) {
    if (key != keys.front()) json += ',';
    AppendString(*key, json);
    AppendMessage(object.fields().at(*key), json += ':');
  }
  json += '}';
}

void AppendList(const google::protobuf::ListValue& list, std::string& json) {
  json += '[';
  for (int i = 0; i < list.values_size(); ++i)
    AppendMessage(list.values(i), json += i > 0 ? "," : "");
  json += ']';
}

void AppendDynamic(const Message& value, std::string& json) {
  const auto& fields = *value.GetReflection();
  const FieldDescriptor* kind =
      fields.GetOneofFieldDescriptor(value, value.GetDescriptor()->oneof_decl(0));
  if (kind == nullptr || kind->cpp_type() == FieldDescriptor::CPPTYPE_ENUM) {
    json += "null";
  } else {
    AppendValue(value, fields, kind, -1, json);
  }
}

void AppendMessage(const Message& message, std::string& json) {
  using google::protobuf::Descriptor;
  const Descriptor* type = message.GetDescriptor();
  if (type->well_known_type() == Descriptor::WELLKNOWNTYPE_STRUCT)
    return AppendObject(static_cast<const google::protobuf::Struct&>(message), json);
  if (type->well_known_type() == Descriptor::WELLKNOWNTYPE_LISTVALUE)
    return AppendList(static_cast<const google::protobuf::ListValue&>(message), json);
  if (type->well_known_type() == Descriptor::WELLKNOWNTYPE_VALUE)
    return AppendDynamic(message, json);
  if (type->well_known_type() == Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    return AppendString(google::protobuf::util::TimeUtil::ToString(
                            static_cast<const google::protobuf::Timestamp&>(message)),
                        json);
  }
  const auto& fields = *message.GetReflection();
  json += '{';
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    if (field->has_presence() && !fields.HasField(message, field)) continue;
    json.append(json.back() == '{' ? "\"" : ",\"").append(field->name()).append("\":");
    if (!field->is_repeated()) {
      AppendValue(message, fields, field, -1, json);
      continue;
    }
    json += '[';
    for (int index = 0, size = fields.FieldSize(message, field); index < size; ++index) {
      if (index > 0) json += ',';
      AppendValue(message, fields, field, index, json);
    }
    json += ']';
  }
  json += '}';
}

}  // namespace

std::string ToJson(const Message& message) {
  std::string json;
  AppendMessage(message, json);
  return json;
}

std::string JsonString(std::string_view text) {
  std::string json;
  AppendString(EscapeInvalidUtf8(text), json);
  return json;
}

}  // namespace firth
