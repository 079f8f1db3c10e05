#include "lib/formats/text_row.h"

#include <charconv>
#include <string>

#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// Removes and returns the last field of a trimmed line.
std::string_view PopField(std::string_view& line) {
  size_t start = line.size();
  while (start > 0 && !IsAsciiSpace(line[start - 1])) --start;
  const std::string_view field = line.substr(start);
  line = Trim(line.substr(0, start));
  return field;
}

// Too small a value becomes zero and too large a one infinite, as in other readers.
std::optional<float> ParseValue(std::string_view field) {
  if (const auto value = ParseNumber<float>(field)) return value;
  // For this type, libstdc++ 12 reads on to the next NUL.
  const std::string terminated(field);
  if (const auto value = ParseNumber<long double>(terminated)) return static_cast<float>(*value);
  return std::nullopt;
}

// Nearly every line is one word and its values, with a single space before each.
std::optional<std::string_view> ParsePlainRow(std::string_view line, std::span<float> values) {
  const std::string_view word = line.substr(0, line.find_first_of(kAsciiSpaces));
  const char* at = line.data() + word.size();
  const char* end = line.data() + line.size();
  for (float& value : values) {
    if (at == end || *at != ' ') return std::nullopt;
    const auto [next, error] = std::from_chars(at + 1, end, value);
    if (error != std::errc()) return std::nullopt;
    at = next;
  }
  return at == end ? std::optional(word) : std::nullopt;
}

// Names have numbers such as 66 and 2.0, and values have signs or more decimals.
bool EndsLikeName(std::string_view word, size_t numbers) {
  constexpr size_t kMostNumbers = 3;
  if (numbers > kMostNumbers || word.find('\t') != word.npos) return false;
  for (; numbers > 0; --numbers) {
    const std::string_view field = PopField(word);
    const size_t point = std::min(field.find('.'), field.size());
    if (field.starts_with('-') || field.size() > point + 2) return false;
  }
  return true;
}

}  // namespace

size_t CountValues(std::string_view line) {
  line = Trim(line);
  size_t count = 0;
  while (ParseValue(PopField(line)) && !line.empty()) ++count;
  return count;
}

StatusOr<TextRow> ParseTextRow(std::string_view line, std::span<float> values) {
  line = Trim(line);
  if (const auto word = ParsePlainRow(line, values)) return TextRow{*word};
  const size_t found = CountValues(line);
  std::string_view rest = line;
  for (size_t i = 0; i < std::min(found, values.size()); ++i) {
    values[values.size() - 1 - i] = ParseValue(PopField(rest)).value_or(0);
  }
  const bool set_apart = line.find('\t') == rest.size();
  if (found == values.size() || (found > values.size() && set_apart)) return TextRow{rest};
  if (found > values.size() && EndsLikeName(rest, found - values.size()))
    return TextRow{rest, true};
  const std::string_view field = PopField(rest);
  if (found < values.size() && !rest.empty()) {
    return Invalid(
        "expected {} values, but {} is not a number{}", values.size(), Quoted(field),
        field.find(',') != field.npos ? ": use a decimal point, and spaces between values" : "");
  }
  return Invalid("expected {} values, found {}", values.size(), found);
}

}  // namespace firth
