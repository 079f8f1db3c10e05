#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace firth {

constexpr bool IsAsciiSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsContinuationByte(char c) { return (c & 0xC0) == 0x80; }
constexpr std::string_view kAsciiSpaces = " \t\n\v\f\r";

std::string_view Trim(std::string_view text);

inline std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\uFEFF") ? 3 : 0);
}

bool IsValidUtf8(std::string_view text);

struct Utf8Census {
  size_t invalid = 0;    // Ill-formed sequences.
  size_t multibyte = 0;  // Well-formed characters beyond ASCII.
  size_t first_invalid = std::string_view::npos;
};
Utf8Census TakeUtf8Census(std::string_view text);

// Writes each byte that is not UTF-8 as \xNN.
std::string EscapeInvalidUtf8(std::string_view text);

// Writes U+FFFD for each sequence that is not UTF-8.
std::string ReplaceInvalidUtf8(std::string_view text);

// For messages: in quotes, cut to a readable length, with control and invalid bytes escaped.
std::string Quoted(std::string_view text);

size_t CountCharacters(std::string_view text);

// The longest start of `text` that has at most `bytes` bytes and cuts no character.
std::string_view Utf8Prefix(std::string_view text, size_t bytes);

std::u32string CodePoints(std::string_view text);

// NFKC and lower case, without soft hyphens and other invisible marks, and with plain apostrophes.
std::string Normalize(std::string_view text);

}  // namespace firth
