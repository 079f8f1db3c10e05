#include "lib/text/numbers.h"

#include <fmt/compile.h>

namespace firth {

void AppendNumbers(std::span<const float> values, char separator, std::string& text) {
  constexpr size_t kLongestValue = 24;
  const size_t start = text.size();
  text.resize(start + values.size() * kLongestValue);
  char* out = text.data() + start;
  for (const float value : values) {
    out = fmt::format_to(out, FMT_COMPILE("{}"), value);
    *out++ = separator;
  }
  text.resize(out - text.data());
}

}  // namespace firth
