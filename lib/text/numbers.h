#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace firth {

// The number that is the whole of `text`, whatever the locale.
template <typename T>
std::optional<T> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Appends the shortest digits that read back as each float, and a separator after each.
void AppendNumbers(std::span<const float> values, char separator, std::string& text);

}  // namespace firth
