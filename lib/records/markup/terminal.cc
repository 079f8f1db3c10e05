#include "lib/records/markup/markup.h"

namespace firth {

std::optional<std::string> TextIfColored(std::string_view text) {
  constexpr std::string_view kIntroducer = "\x1B[";
  size_t at = text.find(kIntroducer);
  if (at == text.npos) return std::nullopt;
  std::string plain;
  for (; at != text.npos; at = text.find(kIntroducer)) {
    plain += text.substr(0, at);
    const size_t last = text.find_first_not_of("0123456789;", at + kIntroducer.size());
    const bool color = last != text.npos && text[last] == 'm';
    text.remove_prefix(color ? last + 1 : at + kIntroducer.size());
  }
  return plain.append(text);
}

}  // namespace firth
