// JSON is rewritten in Protobuf's binary encoding, so that one parser bounds what both allocate.
#include "server/http/json_request.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/struct.pb.h>
#include <simdjson.h>

#include "lib/text/numbers.h"
#include "lib/text/utf8.h"
#include "server/rpc/wire.h"

namespace firth {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Value;
using Json = simdjson::dom::element;

// Every JSON value but the first comes after one of these.
size_t MostValuesIn(std::string_view json) {
  return 1 + std::ranges::count_if(
                 json, [](char c) { return c == ',' || c == ':' || c == '[' || c == '{'; });
}

// A number may also be in quotes, as "NaN" and "Infinity" must be.
std::optional<double> RealIn(Json value) {
  if (value.is_string()) return ParseNumber<double>(value.get_string().value_unsafe());
  return value.is_number() ? std::optional(value.get_double().value_unsafe()) : std::nullopt;
}

// As the wire has it, in 64 bits. 10, "10", 10.0 and 1e1 are all ten.
template <typename Whole>
std::optional<uint64_t> WholeIn(Json value) {
  if (value.is_string()) return ParseNumber<Whole>(value.get_string().value_unsafe());
  const auto checked = [](auto number) {
    return std::in_range<Whole>(number) ? std::optional<uint64_t>(number) : std::nullopt;
  };
  if (value.is_uint64()) return checked(value.get_uint64().value_unsafe());
  if (value.is_int64()) return checked(value.get_int64().value_unsafe());
  const std::optional<double> real = RealIn(value);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return checked(static_cast<int64_t>(*real));
}

// The bits of a value that is not a string or a message, if it suits the field.
std::optional<uint64_t> ScalarIn(Json value, const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return WholeIn<int32_t>(value);
    case FieldDescriptor::CPPTYPE_INT64:
      return WholeIn<int64_t>(value);
    case FieldDescriptor::CPPTYPE_UINT32:
      return WholeIn<uint32_t>(value);
    case FieldDescriptor::CPPTYPE_UINT64:
      return WholeIn<uint64_t>(value);
    case FieldDescriptor::CPPTYPE_DOUBLE: {
      const std::optional<double> real = RealIn(value);
      return real ? std::optional(std::bit_cast<uint64_t>(*real)) : std::nullopt;
    }
    case FieldDescriptor::CPPTYPE_FLOAT: {
      const std::optional<double> real = RealIn(value);
      if (!real || std::isinf(static_cast<float>(*real)) != std::isinf(*real)) return std::nullopt;
      return std::bit_cast<uint32_t>(static_cast<float>(*real));
    }
    case FieldDescriptor::CPPTYPE_BOOL:
      return value.is_bool() ? std::optional<uint64_t>(value.get_bool().value_unsafe())
                             : std::nullopt;
    case FieldDescriptor::CPPTYPE_ENUM: {
      if (value.is_null() && field.containing_type() == Value::descriptor())
        return google::protobuf::NULL_VALUE;
      const auto* named =
          value.is_string()
              ? field.enum_type()->FindValueByName(std::string(value.get_string().value_unsafe()))
              : nullptr;
      return named != nullptr ? named->number() : WholeIn<int32_t>(value);
    }
    default:
      return std::nullopt;
  }
}

// The field of a google.protobuf.Value that holds this kind of JSON.
const FieldDescriptor& KindOf(Json json) {
  return *Value::descriptor()->FindFieldByNumber(json.is_null()     ? Value::kNullValueFieldNumber
                                                 : json.is_number() ? Value::kNumberValueFieldNumber
                                                 : json.is_string() ? Value::kStringValueFieldNumber
                                                 : json.is_bool()   ? Value::kBoolValueFieldNumber
                                                 : json.is_array()
                                                     ? Value::kListValueFieldNumber
                                                     : Value::kStructValueFieldNumber);
}

const FieldDescriptor* FieldCalled(std::string_view name, const Descriptor& type) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->name() == name || type.field(i)->json_name() == name) return type.field(i);
  }
  return nullptr;
}

// The field's number, and in the low three bits how its value is laid out.
uint32_t TagOf(const FieldDescriptor& field) {
  const bool has_length = field.is_packed() || field.type() == FieldDescriptor::TYPE_STRING ||
                          field.type() == FieldDescriptor::TYPE_MESSAGE;
  return field.number() << 3 | (has_length                                     ? 2
                                : field.type() == FieldDescriptor::TYPE_FLOAT  ? 5
                                : field.type() == FieldDescriptor::TYPE_DOUBLE ? 1
                                                                               : 0);
}

class WireWriter {
 public:
  explicit WireWriter(size_t most_bytes) { wire_.reserve(most_bytes); }

  const std::string& wire() const { return wire_; }

  Status AddMessage(Json json, const Descriptor& type) {
    if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_VALUE)
      return AddField(json, KindOf(json));
    if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_LISTVALUE)
      return json.is_array() ? AddField(json, *type.field(0)) : Mismatch("a list", json);
    simdjson::dom::object object;
    if (json.get(object) != simdjson::SUCCESS) return Mismatch("an object", json);
    if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_STRUCT)
      return AddMap(object, *type.field(0));
    absl::InlinedVector<const FieldDescriptor*, 2> choices;
    for (const auto [name, value] : object) {
      const FieldDescriptor* field = FieldCalled(name, type);
      if (field == nullptr) return Invalid("there is no field {}", Quoted(name));
      if (value.is_null() && field->message_type() != Value::descriptor()) continue;
      if (field->containing_oneof() != nullptr) {
        for (const FieldDescriptor* other : choices) {
          if (other->containing_oneof() == field->containing_oneof())
            return Invalid("{} cannot be given as well as {}", name, other->name());
        }
        choices.push_back(field);
      }
      FIRTH_RETURN_IF_ERROR(At(name, AddField(value, *field)));
    }
    return OkStatus();
  }

 private:
  static Status Mismatch(std::string_view expected, Json found) {
    return Invalid("expected {}, found {}", expected,
                   found.is_object()   ? "an object"
                   : found.is_array()  ? "a list"
                   : found.is_string() ? Quoted(found.get_string().value_unsafe())
                                       : simdjson::minify(found));
  }

  Status AddField(Json value, const FieldDescriptor& field) {
    const uint32_t tag = TagOf(field);
    const auto add_items = [&](bool tagged) {
      const auto add = [&](Json item) {
        if (tagged) AddVarint(tag);
        return AddValue(item, field);
      };
      if (!field.is_repeated() || !value.is_array()) return add(value);
      for (const Json item : value.get_array()) FIRTH_RETURN_IF_ERROR(add(item));
      return OkStatus();
    };
    if (!field.is_packed()) return add_items(true);
    AddVarint(tag);
    return WithLength([&] { return add_items(false); });
  }

  Status AddMap(simdjson::dom::object object, const FieldDescriptor& field) {
    for (const simdjson::dom::key_value_pair entry : object) {
      AddVarint(TagOf(field));
      FIRTH_RETURN_IF_ERROR(WithLength([&] {
        AddVarint(TagOf(*field.message_type()->map_key()));
        AddString(entry.key);
        return AddField(entry.value, *field.message_type()->map_value());
      }));
    }
    return OkStatus();
  }

  Status AddValue(Json value, const FieldDescriptor& field) {
    if (field.cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE)
      return WithLength([&] { return AddMessage(value, *field.message_type()); });
    if (std::string_view text;
        field.type() == FieldDescriptor::TYPE_STRING && value.get(text) == simdjson::SUCCESS) {
      AddString(text);
      return OkStatus();
    }
    const std::optional<uint64_t> bits = ScalarIn(value, field);
    if (!bits)
      return Mismatch(field.enum_type() != nullptr ? field.enum_type()->name() : field.type_name(),
                      value);
    if (field.type() == FieldDescriptor::TYPE_FLOAT ||
        field.type() == FieldDescriptor::TYPE_DOUBLE) {
      std::array<uint8_t, 8> bytes{};
      google::protobuf::io::CodedOutputStream::WriteLittleEndian64ToArray(*bits, bytes.data());
      wire_.append(reinterpret_cast<const char*>(bytes.data()),
                   field.type() == FieldDescriptor::TYPE_FLOAT ? 4 : 8);
    } else {
      AddVarint(*bits);
    }
    return OkStatus();
  }

  // The length comes first but is known last, so it is padded to a varint of four bytes.
  template <typename Add>
  Status WithLength(const Add& add) {
    const size_t start = wire_.append(4, '\0').size();
    FIRTH_RETURN_IF_ERROR(add());
    const size_t length = wire_.size() - start;
    for (int i = 0; i < 4; ++i)
      wire_[start - 4 + i] = (length >> 7 * i & 0x7F) | (i < 3 ? 0x80 : 0);
    return OkStatus();
  }

  void AddString(std::string_view text) {
    AddVarint(text.size());
    wire_ += text;
  }

  void AddVarint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) wire_ += static_cast<char>(value | 0x80);
    wire_ += static_cast<char>(value);
  }

  std::string wire_;
};

}  // namespace

// A padded copy and the strings; and for each value two indexes and two words of the tape.
size_t JsonParserBytes(std::string_view json) { return 2 * json.size() + 24 * MostValuesIn(json); }

Status ParseJsonWithin(Reservation& memory, std::string_view json,
                       google::protobuf::Message& message) {
  json = WithoutByteOrderMark(json);
  if (Trim(json).empty()) return OkStatus();
  const size_t wire_bytes = json.size() + 14 * MostValuesIn(json);  // As a number in a Value.
  const size_t parser_bytes = JsonParserBytes(json);
  FIRTH_RETURN_IF_ERROR(memory.Grow(wire_bytes + parser_bytes));
  WireWriter writer(wire_bytes);
  {
    simdjson::dom::parser parser;
    Json root;
    const simdjson::error_code error = parser.parse(json.data(), json.size()).get(root);
    const Status status = error != simdjson::SUCCESS
                              ? Invalid("{}", simdjson::error_message(error))
                              : writer.AddMessage(root, *message.GetDescriptor());
    if (!status.ok())
      return Invalid("the body is not a {} in JSON: {:.300}", message.GetTypeName(),
                     MessageOf(status));
  }
  memory.ShrinkTo(memory.bytes() - parser_bytes);
  FIRTH_RETURN_IF_ERROR(ParseWithin(memory, writer.wire(), message));
  memory.ShrinkTo(memory.bytes() - wire_bytes);
  return OkStatus();
}

}  // namespace firth
