#include "lib/text/word_breaks.h"

#include <stdexcept>
#include <utility>

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "lib/text/folding.h"

namespace firth {
namespace {

// Rules WB6, WB7, WB11 and WB12: can't, e.g and 1,000 are one word.
bool JoinsNeighbors(std::string_view text, size_t at) {
  if (at == 0 || at + 1 == text.size()) return false;
  const uint8_t before = ByteClassOf(text[at - 1]);
  const uint8_t after = ByteClassOf(text[at + 1]);
  if (before == kDigitByte && after == kDigitByte) return true;
  return (before & kLetterByte) && (after & kLetterByte) && (text[at] == '.' || text[at] == '\'');
}

}  // namespace

const std::vector<ByteRange>& WordBreaks::InAscii(std::string_view text) {
  words_.clear();
  size_t start = 0;
  uint8_t seen = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    const uint8_t byte = at < text.size() ? ByteClassOf(text[at]) : uint8_t{kSeparatorByte};
    if (byte == kSeparatorByte || (byte == kMiddleByte && !JoinsNeighbors(text, at))) {
      if (seen & (kLetterByte | kDigitByte)) words_.push_back({start, at});
      start = at + 1;
      seen = 0;
    }
    seen |= byte;
  }
  return words_;
}

const std::vector<ByteRange>& WordBreaks::InUnicode(std::string_view text, bool emoji) {
  if (!breaks_) {
    UErrorCode error = U_ZERO_ERROR;
    breaks_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), error));
    if (U_FAILURE(error)) throw std::runtime_error("ICU's word-break data is missing");
  }
  const auto wide = icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
  breaks_->setText(wide);
  words_.clear();
  size_t offset = 0;
  for (int32_t at = 0, end = breaks_->next(); end != icu::BreakIterator::DONE;
       end = breaks_->next()) {
    const size_t start = offset;
    bool is_word = false;
    while (at < end) {
      const UChar32 point = wide.char32At(at);
      is_word = is_word || u_isalnum(point) || (emoji && IsEmoji(point));
      at += U16_LENGTH(point);
      offset += U8_LENGTH(point);
    }
    if (is_word) words_.push_back({start, offset});
  }
  return words_;
}

}  // namespace firth
