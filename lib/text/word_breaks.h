// Where the words of Unicode Standard Annex 29 are, for both versions of the tokenizer.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <unicode/brkiter.h>

namespace firth {

enum ByteClass : uint8_t {
  kSeparatorByte = 0,
  kLowerByte = 1,
  kUpperByte = 2,
  kDigitByte = 4,
  kConnectorByte = 8,  // _
  kMiddleByte = 16,    // . ' , ; which join only between letters or digits
  kBeyondAsciiByte = 32,
  kLetterByte = kLowerByte | kUpperByte,
};

constexpr std::array<uint8_t, 256> kByteClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 'a'; c <= 'z'; ++c) classes[c] = kLowerByte;
  for (int c = 'A'; c <= 'Z'; ++c) classes[c] = kUpperByte;
  for (int c = '0'; c <= '9'; ++c) classes[c] = kDigitByte;
  for (int c = 0x80; c <= 0xFF; ++c) classes[c] = kBeyondAsciiByte;
  classes['_'] = kConnectorByte;
  classes['.'] = classes['\''] = classes[','] = classes[';'] = kMiddleByte;
  return classes;
}();

constexpr uint8_t ByteClassOf(char byte) { return kByteClasses[static_cast<uint8_t>(byte)]; }

struct ByteRange {
  size_t begin;
  size_t end;

  size_t size() const { return end - begin; }
  std::string_view In(std::string_view text) const { return text.substr(begin, size()); }
};

class WordBreaks {
 public:
  // The segments that have a letter or a digit. They last until the next call.
  const std::vector<ByteRange>& InAscii(std::string_view text);
  // The same by ICU, for valid UTF-8, and with `emoji` for those too.
  const std::vector<ByteRange>& InUnicode(std::string_view text, bool emoji);

 private:
  std::vector<ByteRange> words_;
  std::unique_ptr<icu::BreakIterator> breaks_;  // Made at the first character beyond ASCII.
};

}  // namespace firth
