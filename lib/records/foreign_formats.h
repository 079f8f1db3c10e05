// The kinds of file that firth knows and does not read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/base/input.h"

namespace firth {

struct ForeignFormat {
  std::string_view name;    // Such as "Parquet".
  std::string_view advice;  // How to convert it.

  Status Refusal(const std::string& file) const {
    return Invalid("{} is {}, which firth does not read: {}", file, name, advice);
  }
};

// What `bytes` are, if their signature or their name says that they are no text.
StatusOr<std::optional<ForeignFormat>> IdentifyForeign(Input& bytes);

// As ReadOneInput, but refuses a foreign format by name.
Status ReadOneTextFile(const fs::path& path, const std::string& encoding, InputVisitor visit);

}  // namespace firth
