#include "lib/text/tokenizer.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <unordered_map>

#include <unicode/brkiter.h>
#include <unicode/uchar.h>

#include "lib/text/utf8.h"

namespace firth {
namespace {

enum ByteClass : uint8_t {
  kSeparator = 0,
  kLower = 1,
  kUpper = 2,
  kDigit = 4,
  kConnector = 8,  // _
  kMiddle = 16,    // . ' , ; which join only between letters or digits
  kBeyondAscii = 32,
  kLetter = kLower | kUpper,
};

constexpr std::array<uint8_t, 256> kByteClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 'a'; c <= 'z'; ++c) classes[c] = kLower;
  for (int c = 'A'; c <= 'Z'; ++c) classes[c] = kUpper;
  for (int c = '0'; c <= '9'; ++c) classes[c] = kDigit;
  for (int c = 0x80; c <= 0xFF; ++c) classes[c] = kBeyondAscii;
  classes['_'] = kConnector;
  classes['.'] = classes['\''] = classes[','] = classes[';'] = kMiddle;
  return classes;
}();

uint8_t ClassOf(char byte) { return kByteClasses[static_cast<uint8_t>(byte)]; }

// Rules WB6, WB7, WB11 and WB12 of Unicode Standard Annex 29: can't, e.g and 1,000 are one word.
bool JoinsNeighbors(std::string_view run, size_t at) {
  if (at == 0 || at + 1 == run.size()) return false;
  const uint8_t before = ClassOf(run[at - 1]);
  const uint8_t after = ClassOf(run[at + 1]);
  if (before == kDigit && after == kDigit) return true;
  return (before & kLetter) && (after & kLetter) && (run[at] == '.' || run[at] == '\'');
}

void SplitAtSpaces(std::string_view text, Tokenizer::Emit emit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && !IsAsciiSpace(text[at])) ++at;
    if (at > start) emit(text.substr(start, at - start));
  }
}

}  // namespace

// ICU's word breaks, with a cache: in most scripts the same few thousand runs make up the text.
class Tokenizer::Segmenter {
 public:
  Segmenter() {
    UErrorCode error = U_ZERO_ERROR;
    breaks_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), error));
    if (U_FAILURE(error)) throw std::runtime_error("ICU's word-break data is missing");
  }

  void Split(std::string_view run, Emit emit) {
    constexpr size_t kCachedBytes = 48;
    constexpr size_t kCachedRuns = 1 << 16;
    if (run.size() > kCachedBytes) return SplitAtSpaces(SpacedWords(run), emit);
    if (cache_.size() == kCachedRuns) cache_.clear();
    key_ = run;
    const auto [entry, added] = cache_.try_emplace(key_);
    if (added) entry->second = SpacedWords(run);
    SplitAtSpaces(entry->second, emit);
  }

 private:
  std::string SpacedWords(std::string_view run) {
    const auto text = icu::UnicodeString::fromUTF8(Normalize(run));
    breaks_->setText(text);
    std::string words;
    for (int32_t start = 0, end = breaks_->next(); end != icu::BreakIterator::DONE;
         start = std::exchange(end, breaks_->next())) {
      int32_t at = start;
      while (at < end && !u_isalnum(text.char32At(at))) ++at;
      if (at == end) continue;
      text.tempSubStringBetween(start, end).toUTF8String(words);
      words += ' ';
    }
    return words;
  }

  std::unique_ptr<icu::BreakIterator> breaks_;
  std::unordered_map<std::string, std::string> cache_;
  std::string key_;
};

Tokenizer::Tokenizer(v1::Tokenizer kind) : whitespace_(kind == v1::TOKENIZER_WHITESPACE) {}
Tokenizer::~Tokenizer() = default;

void Tokenizer::Split(std::string_view text, Emit emit) {
  if (!whitespace_) return SplitUnicode(text, emit);
  if (IsValidUtf8(text)) return SplitAtSpaces(text, emit);
  SplitAtSpaces(EscapeInvalidUtf8(text), emit);
}

std::vector<std::string> Tokenizer::Split(std::string_view text) {
  std::vector<std::string> tokens;
  Split(text, [&](std::string_view token) { tokens.emplace_back(token); });
  return tokens;
}

// ASCII separators always end a word. That also keeps ':' and '@', on which ICU's releases
// disagree, from changing what a stored space's tokenizer does.
void Tokenizer::SplitUnicode(std::string_view text, Emit emit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    uint8_t seen = 0;
    for (; at < text.size() && ClassOf(text[at]) != kSeparator; ++at) seen |= ClassOf(text[at]);
    if (seen == 0) continue;
    const std::string_view run = text.substr(start, at - start);
    if ((seen & ~(kLower | kDigit)) == 0) {
      emit(run);
    } else if (seen & kBeyondAscii) {
      if (!segmenter_) segmenter_ = std::make_unique<Segmenter>();
      segmenter_->Split(run, emit);
    } else {
      SplitAscii(run, emit);
    }
  }
}

void Tokenizer::SplitAscii(std::string_view run, Emit emit) {
  lowered_ = run;
  size_t start = 0;
  uint8_t seen = 0;
  for (size_t at = 0; at <= run.size(); ++at) {
    if (at == run.size() || (ClassOf(run[at]) == kMiddle && !JoinsNeighbors(run, at))) {
      if (seen & (kLetter | kDigit)) emit(std::string_view(lowered_).substr(start, at - start));
      start = at + 1;
      seen = 0;
      continue;
    }
    seen |= ClassOf(run[at]);
    if (ClassOf(run[at]) == kUpper) lowered_[at] += 'a' - 'A';
  }
}

}  // namespace firth
