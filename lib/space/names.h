// Enum values as users write them: v1::WEIGHTING_LOG_ENTROPY is "log-entropy".
#pragma once

#include <map>
#include <string>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/generated_enum_reflection.h>

#include "firth/v1/space.pb.h"

namespace firth {

// Empty for the unspecified value and for a number that the enum lacks.
std::string NameOf(const google::protobuf::EnumDescriptor* type, int number);

template <typename Enum>
std::string NameOf(Enum value) {
  return NameOf(google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// The model that made a space, or "imported".
std::string ModelNameOf(const v1::SpaceRecord& record);

std::map<std::string, int> ValuesByName(const google::protobuf::EnumDescriptor* type);

// "--min-count" for the field min_count.
std::string FlagOf(const google::protobuf::FieldDescriptor* field);

}  // namespace firth
