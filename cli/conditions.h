#pragma once

#include <string_view>

#include "firth/v1/service.pb.h"
#include "lib/base/status.h"

namespace firth::cli {

// Adds the conditions of an expression such as "price < 100 and brand in (acme, 'a, b')". The
// operators are =, <, <=, >, >= and `in`. A value with a comma or " and " in it needs quotes.
Status AddConditions(std::string_view expression,
                     google::protobuf::RepeatedPtrField<v1::Condition>& conditions);

}  // namespace firth::cli
