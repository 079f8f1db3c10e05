#include "lib/text/utf8.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <simdjson.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace firth {
namespace {

// Calls visit(code point, its bytes). The code point is negative for an ill-formed sequence.
template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    UChar32 point = 0;
    U8_NEXT(bytes, next, text.size(), point);  // NOLINT(bugprone-inc-dec-in-conditions)
    visit(point, text.substr(start, next - start));
  }
}

// Escapes the characters below `least`, which always include ill-formed ones.
std::string EscapeBelow(UChar32 least, std::string_view text) {
  std::string escaped;
  ForEachCharacter(text, [&](UChar32 point, std::string_view bytes) {
    if (point >= least) {
      escaped += bytes;
      return;
    }
    for (const char byte : bytes) escaped += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
  });
  return escaped;
}

}  // namespace

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsAsciiSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsAsciiSpace(text.back())) text.remove_suffix(1);
  return text;
}

bool IsValidUtf8(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

Utf8Census TakeUtf8Census(std::string_view text) {
  Utf8Census census;
  ForEachCharacter(text, [&](UChar32 point, std::string_view bytes) {
    if (point < 0 && census.invalid++ == 0) census.first_invalid = bytes.data() - text.data();
    census.multibyte += point >= 0x80;
  });
  return census;
}

std::string EscapeInvalidUtf8(std::string_view text) { return EscapeBelow(0, text); }

std::string ReplaceInvalidUtf8(std::string_view text) {
  std::string valid;
  ForEachCharacter(
      text, [&](UChar32 point, std::string_view bytes) { valid += point < 0 ? "\uFFFD" : bytes; });
  return valid;
}

std::string Quoted(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 80);
  while (shown > 76 && shown < text.size() && IsContinuationByte(text[shown])) --shown;
  return fmt::format("'{}{}'", EscapeBelow(' ', text.substr(0, shown)),
                     shown < text.size() ? "..." : "");
}

size_t CountCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuationByte);
}

std::string_view Utf8Prefix(std::string_view text, size_t bytes) {
  while (bytes > 0 && bytes < text.size() && IsContinuationByte(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

std::u32string CodePoints(std::string_view text) {
  std::u32string points;
  ForEachCharacter(
      text, [&](UChar32 point, std::string_view) { points += static_cast<char32_t>(point); });
  return points;
}

std::string Normalize(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) {
    std::string lower(text);
    absl::AsciiStrToLower(&lower);
    return lower;
  }
  icu::UnicodeString visible;
  ForEachCharacter(text, [&](UChar32 point, std::string_view) {
    // Joiners are part of the spelling in Persian and Indic scripts.
    const bool joiner = point == 0x200C || point == 0x200D;
    if (point < 0 || point == 0x200B) {
      visible.append(u' ');
    } else if (joiner || !u_hasBinaryProperty(point, UCHAR_DEFAULT_IGNORABLE_CODE_POINT)) {
      visible.append(point == 0x2019 ? UChar32{'\''} : point);
    }
  });
  UErrorCode error = U_ZERO_ERROR;
  std::string normal;
  icu::Normalizer2::getNFKCInstance(error)
      ->normalize(visible, error)
      .toLower(icu::Locale::getRoot())
      .toUTF8String(normal);
  return normal;
}

}  // namespace firth
