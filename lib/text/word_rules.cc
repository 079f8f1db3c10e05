#include "lib/text/word_rules.h"

#include <algorithm>

#include "lib/text/utf8.h"

namespace firth {
namespace {

bool IsDigitByte(char c) { return ByteClassOf(c) == kDigitByte; }
bool IsLetterByte(char c) { return (ByteClassOf(c) & (kLetterByte | kBeyondAsciiByte)) != 0; }
bool AllLetters(std::string_view word) { return std::ranges::all_of(word, IsLetterByte); }
bool AllAsciiLetters(std::string_view word) {
  return std::ranges::all_of(word, [](char c) { return ByteClassOf(c) == kLowerByte; });
}

// The word with the signs that make it another name: c++, c# and .net.
ByteRange WithSigns(std::string_view text, ByteRange word) {
  const std::string_view after = text.substr(word.end);
  const size_t signs = after.starts_with("++")                      ? 2
                       : after.starts_with('#') && word.size() == 1 ? 1
                                                                    : 0;
  const bool ends = after.size() == signs ||
                    (ByteClassOf(after[signs]) != kLowerByte && after[signs] != after[0]);
  if (ends && ByteClassOf(text[word.end - 1]) == kLowerByte) word.end += signs;
  const std::string_view before = text.substr(0, word.begin);
  word.begin -= word.In(text) == "net" && (before == "." || before.ends_with("/."));
  return word;
}

// How many of `words`, from the first, single `links` tie together.
size_t CompoundLength(std::string_view text, std::span<const ByteRange> words,
                      std::string_view links) {
  size_t length = 1;
  while (length < words.size() && words[length].begin == words[length - 1].end + 1 &&
         links.find(text[words[length - 1].end]) != links.npos) {
    ++length;
  }
  return length;
}

// wi-fi, e-mail and usb-c are one word, whose halves mean little. boundary-layer is two.
bool IsOneWord(std::string_view first, std::string_view second) {
  return AllAsciiLetters(first) && AllAsciiLetters(second) &&
         (first.size() <= 2 || first.size() + second.size() <= 5);
}

// Where the unit of 16gb or 2.4ghz starts, or 0. One letter, as in 3d or 1990s, is seldom a unit.
size_t UnitStart(std::string_view word) {
  const size_t start = word.find_first_not_of("0123456789.,");
  if (start == word.npos || !IsDigitByte(word[0])) return 0;
  const std::string_view unit = word.substr(start);
  const bool ordinal = unit == "st" || unit == "nd" || unit == "rd" || unit == "th";
  return !ordinal && AllLetters(unit) && CodePoints(unit).size() > 1 ? start : 0;
}

// u.s.a
bool IsInitials(std::string_view word) {
  for (size_t at = 0; at < word.size(); ++at) {
    if (at % 2 == 0 ? ByteClassOf(word[at]) != kLowerByte : word[at] != '.') return false;
  }
  return true;
}

// 1,000,000.5
bool HasThousandsCommas(std::string_view number) {
  number = number.substr(0, number.find('.'));
  for (size_t at = 0; at < number.size(); ++at) {
    if ((number[at] == ',') != ((number.size() - at) % 4 == 0)) return false;
  }
  return true;
}

void AddPart(std::string_view text, ByteRange part, TokenList& out) {
  const std::string_view spelling = part.In(text);
  if (spelling.empty()) return;
  if (!IsDigitByte(spelling[0]) || !HasThousandsCommas(spelling)) return out.Add(spelling, part);
  std::string digits(spelling);
  std::erase(digits, ',');
  out.Add(digits, part);
}

// Adds the tokens from `first` on as one, if they are several.
void AddJoined(size_t first, TokenList& out) {
  std::string joined;
  size_t parts = 0;
  for (const TokenList::Token& token : std::span(out.tokens).subspan(first)) {
    if (token.joined) continue;
    joined += token.spelling.In(out.text);
    ++parts;
  }
  if (parts > 1)
    out.Add(joined, {out.tokens[first].source.begin, out.tokens.back().source.end}, true);
}

// Splits between letters and digits, and at the marks inside a word but those of 2.0 and don't.
void AddParts(std::string_view text, ByteRange word, TokenList& out) {
  const std::string_view spelling = word.In(text);
  if (IsInitials(spelling)) {
    std::string letters(spelling);
    std::erase(letters, '.');
    return out.Add(letters, word);
  }
  const size_t first = out.tokens.size();
  size_t start = word.begin;
  for (size_t at = word.begin; at < word.end; ++at) {
    const char before = at > word.begin ? text[at - 1] : '.';
    const char c = text[at];
    const bool ends_part = c == '_' || c == ';' || (c == '.' && IsLetterByte(before)) ||
                           (c == '\'' && word.end - at > 3);
    if (ends_part || (IsDigitByte(c) && IsLetterByte(before)) ||
        (IsLetterByte(c) && IsDigitByte(before))) {
      AddPart(text, {start, at}, out);
      start = at + ends_part;
    }
  }
  AddPart(text, {start, word.end}, out);
  AddJoined(first, out);
}

}  // namespace

void AddWords(std::string_view text, std::span<const ByteRange> words, TokenList& out) {
  for (size_t length = 0; !words.empty(); words = words.subspan(length)) {
    length = CompoundLength(text, words, "-");
    const ByteRange last = WithSigns(text, words[length - 1]);
    if (length == 2 && IsOneWord(words[0].In(text), last.In(text))) {
      out.Add(std::string(words[0].In(text)).append(last.In(text)), {words[0].begin, last.end});
      continue;
    }
    for (ByteRange word : words.first(length)) {
      word = WithSigns(text, word);
      if (const size_t unit = UnitStart(word.In(text)); unit > 0) {
        out.Add(text.substr(word.begin, unit), {word.begin, word.begin + unit});
        word.begin += unit;
      }
      out.Add(word.In(text), word);
    }
  }
}

void AddSearchTokens(std::string_view text, std::span<const ByteRange> words, TokenList& out) {
  for (size_t length = 0; !words.empty(); words = words.subspan(length)) {
    length = CompoundLength(text, words, "-/");
    const size_t first = out.tokens.size();
    for (const ByteRange word : words.first(length)) AddParts(text, WithSigns(text, word), out);
    if (length > 1) AddJoined(first, out);
  }
}

}  // namespace firth
