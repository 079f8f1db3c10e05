#include "lib/space/names.h"

#include <string_view>

#include <absl/strings/ascii.h>

namespace firth {
namespace {

std::string Hyphenated(std::string name) {
  for (char& c : name) c = c == '_' ? '-' : absl::ascii_tolower(c);
  return name;
}

}  // namespace

std::string NameOf(const google::protobuf::EnumDescriptor* type, int number) {
  const auto* value = type->FindValueByNumber(number);
  if (number == 0 || value == nullptr) return "";
  const size_t prefix = type->value(0)->name().size() - std::string_view("UNSPECIFIED").size();
  return Hyphenated(std::string(value->name().substr(prefix)));
}

std::string ModelNameOf(const v1::SpaceRecord& record) {
  return record.has_options() ? NameOf(record.options().model()) : "imported";
}

std::map<std::string, int> ValuesByName(const google::protobuf::EnumDescriptor* type) {
  std::map<std::string, int> values;
  for (int i = 1; i < type->value_count(); ++i) {
    values[NameOf(type, type->value(i)->number())] = type->value(i)->number();
  }
  return values;
}

std::string FlagOf(const google::protobuf::FieldDescriptor* field) {
  return "--" + Hyphenated(std::string(field->name()));
}

}  // namespace firth
