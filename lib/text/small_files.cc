#include "lib/text/small_files.h"

#include <algorithm>

#include "lib/base/input.h"
#include "lib/text/utf8.h"

namespace firth {

StatusOr<std::vector<std::string>> ReadLines(const fs::path& path) {
  std::vector<std::string> lines;
  FIRTH_RETURN_IF_ERROR(ReadOneInput(path, [&](Input& input) -> Status {
    for (;;) {
      FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(size_t{1} << 20));
      if (!line) return OkStatus();
      if (!IsValidUtf8(*line) || line->find('\0') != line->npos) {
        return Invalid("{}: this is not UTF-8 text: save the file as UTF-8", input.place());
      }
      if (!Trim(*line).empty()) lines.emplace_back(Trim(*line));
    }
  }));
  return lines;
}

StatusOr<std::vector<std::string>> ReadTokenFile(const fs::path& path) {
  FIRTH_ASSIGN_OR_RETURN(std::vector<std::string> tokens, ReadLines(path));
  std::erase_if(tokens, [](const std::string& line) { return line.starts_with('#'); });
  if (tokens.empty()) return Invalid("{} holds no token", path.string());
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (std::ranges::any_of(tokens[i], [](unsigned char c) { return c <= ' ' || c > '~'; })) {
      return Invalid("{}: token {} has a space or a character beyond ASCII", path.string(), i + 1);
    }
  }
  return tokens;
}

StatusOr<std::string> ReadText(const fs::path& path) {
  std::string text;
  if (path.empty()) return text;
  FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadLines(path));
  for (const std::string& line : lines) text += line + '\n';
  if (text.empty()) return Invalid("{} is empty", path.string());
  return text;
}

}  // namespace firth
