#include "cli/conditions.h"

#include <string>
#include <vector>

#include <absl/strings/match.h>

#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

bool IsQuote(char c) { return c == '"' || c == '\''; }

// Where `separator` first stands, in any letter case, outside a quoted value.
size_t FindUnquoted(std::string_view text, std::string_view separator) {
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view piece = text.substr(at, separator.size());
    if (absl::EqualsIgnoreCase(std::string(piece), std::string(separator))) return at;
    const bool opens = IsQuote(text[at]) &&
                       (at == 0 || std::string_view(" =<>,([").find(text[at - 1]) != text.npos);
    if (opens && text.find(text[at], at + 1) != text.npos) at = text.find(text[at], at + 1);
  }
  return text.npos;
}

std::vector<std::string_view> SplitUnquoted(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  for (size_t at = FindUnquoted(text, separator); at != text.npos;
       at = FindUnquoted(text, separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

// The text without the spaces and one of the `pairs` of characters around it.
std::string Unwrapped(std::string_view text, std::initializer_list<std::string_view> pairs) {
  text = Trim(text);
  for (const std::string_view pair : pairs) {
    if (text.size() > 1 && text.front() == pair[0] && text.back() == pair[1])
      return std::string(text.substr(1, text.size() - 2));
  }
  return std::string(text);
}

std::string Unquoted(std::string_view text) { return Unwrapped(text, {"\"\"", "''"}); }

Status ParseCondition(std::string_view text, v1::Condition& condition) {
  constexpr std::string_view kIn = " in ";
  const size_t symbol = text.find_first_of("=<>!");
  const size_t at = std::min(symbol, FindUnquoted(text, kIn));
  const size_t end = at == symbol ? text.find_first_not_of("=<>!", at) : at + kIn.size();
  const std::string_view name = at == text.npos ? "" : text.substr(at, end - at);
  condition.set_field(Unquoted(text.substr(0, at)));
  google::protobuf::Value* value = name == "=" || name == "==" ? condition.mutable_equals()
                                   : name == "<"               ? condition.mutable_below()
                                   : name == "<="              ? condition.mutable_max()
                                   : name == ">"               ? condition.mutable_above()
                                   : name == ">="              ? condition.mutable_min()
                                                               : nullptr;
  if (condition.field().empty() || end >= text.size() || (at == symbol && value == nullptr)) {
    return Invalid(
        "{} is not a condition: write FIELD=VALUE, FIELD in A,B or FIELD<VALUE, also with "
        "<=, > or >=",
        Quoted(text));
  }
  if (value != nullptr) {
    value->set_string_value(Unquoted(text.substr(end)));
    return OkStatus();
  }
  const std::string list = Unwrapped(text.substr(end), {"()", "[]"});
  for (const std::string_view item : SplitUnquoted(list, ","))
    condition.mutable_one_of()->add_values()->set_string_value(Unquoted(item));
  return OkStatus();
}

}  // namespace

Status AddConditions(std::string_view expression,
                     google::protobuf::RepeatedPtrField<v1::Condition>& conditions) {
  for (const std::string_view text : SplitUnquoted(expression, " and "))
    FIRTH_RETURN_IF_ERROR(ParseCondition(Trim(text), *conditions.Add()));
  return OkStatus();
}

}  // namespace firth::cli
