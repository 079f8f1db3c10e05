#include "cli/eval/trec_topics.h"

#include <algorithm>
#include <array>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "lib/records/markup/markup.h"
#include "lib/text/small_files.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// On one line, and without a label such as "Number:".
std::string FieldText(std::string_view markup, std::string_view label) {
  std::string text = TextOfHtml(markup);
  std::ranges::replace_if(text, IsAsciiSpace, ' ');
  const std::string_view trimmed = Trim(text);
  return std::string(Trim(trimmed.substr(trimmed.starts_with(label) ? label.size() : 0)));
}

// Topic 051 is query 51 in the judgements.
std::string TopicNumber(std::string_view markup) {
  std::string number = FieldText(markup, "Number:");
  if (!number.empty() && std::ranges::all_of(number, absl::ascii_isdigit))
    number.erase(0, std::min(number.find_first_not_of('0'), number.size() - 1));
  return number;
}

std::string_view NumberAttribute(std::string_view tag) {
  const size_t name = std::min(tag.find("number"), tag.size());
  const std::vector<absl::string_view> parts = absl::StrSplit(
      absl::string_view(tag.data() + name, tag.size() - name), absl::ByAnyChar("\"'"));
  return parts.size() < 3 ? "" : std::string_view(parts[1].data(), parts[1].size());
}

}  // namespace

StatusOr<bool> ReadTrecTopics(
    const fs::path& path,
    absl::FunctionRef<Status(std::span<const std::string> cells, const std::string& place)> visit) {
  FIRTH_ASSIGN_OR_RETURN(const std::string markup, ReadText(path));
  if (!markup.starts_with('<')) return false;
  std::vector<std::array<std::string, 2>> topics;
  for (const std::string& piece : std::vector<std::string>(absl::StrSplit(markup, '<'))) {
    const size_t end = piece.find('>');
    if (end == std::string::npos) continue;
    const std::string_view tag = std::string_view(piece).substr(0, end);
    const std::string_view content = std::string_view(piece).substr(end + 1);
    const std::string name =
        absl::AsciiStrToLower(std::string(tag.substr(0, tag.find_first_of(kAsciiSpaces))));
    if (name == "top" || name == "topic") topics.push_back({TopicNumber(NumberAttribute(tag)), ""});
    if (topics.empty()) continue;
    if (name == "num") topics.back()[0] = TopicNumber(content);
    if (name == "title" || name == "query") topics.back()[1] = FieldText(content, "Topic:");
  }
  if (topics.empty()) return Invalid("{} has markup, but no <top> or <topic>", path.string());
  for (size_t i = 0; i < topics.size(); ++i) {
    const std::string place =
        fmt::format("{}: topic {} of {}", path.string(), i + 1, topics.size());
    if (topics[i][0].empty()) return Invalid("{} has no number", place);
    if (topics[i][1].empty()) return Invalid("{} has no <title> or <query>", place);
    FIRTH_RETURN_IF_ERROR(visit(topics[i], place));
  }
  return true;
}

}  // namespace firth
