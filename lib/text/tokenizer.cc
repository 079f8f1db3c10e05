#include "lib/text/tokenizer.h"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "lib/text/folding.h"
#include "lib/text/utf8.h"
#include "lib/text/word_breaks.h"
#include "lib/text/word_rules.h"

namespace firth {
namespace {

enum class TokenKind : uint8_t { kVersion0, kWords, kSearch };

// From version 1, these too may be part of a word, or tie two together.
constexpr uint8_t kSignByte = 64;
constexpr std::array<uint8_t, 256> kByteClassesWithSigns = [] {
  std::array<uint8_t, 256> classes = kByteClasses;
  classes['-'] = classes['/'] = classes['+'] = classes['#'] = kSignByte;
  return classes;
}();

// Calls visit(run, the classes of its bytes). Other ASCII always ends a word. That also keeps ':'
// and '@', on which ICU's releases disagree, from changing what a stored space's tokenizer does.
template <typename Visit>
void ForEachRun(std::string_view text, const std::array<uint8_t, 256>& classes, Visit visit) {
  const auto class_at = [&](size_t at) { return classes[static_cast<uint8_t>(text[at])]; };
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    uint8_t seen = 0;
    uint8_t last = 0;
    for (; at < text.size() && class_at(at) != kSeparatorByte; ++at)
      seen |= std::exchange(last, class_at(at));
    // A comma or a full stop after a plain word must not cost it the quick way.
    const bool stop = last == kMiddleByte && !(seen & kBeyondAsciiByte);
    if (!stop) seen |= last;
    if (seen != 0) visit(text.substr(start, at - start - stop), seen);
  }
}

void SplitAtSpaces(std::string_view text, Tokenizer::Emit emit) {
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && !IsAsciiSpace(text[at])) ++at;
    if (at > start) emit(text.substr(start, at - start));
  }
}

}  // namespace

// The tokens of a run that is more than one plain word.
class Tokenizer::Rules {
 public:
  // These last until the next call.
  std::string_view Lowered(std::string_view run) {
    lowered_.resize(std::max(lowered_.size(), run.size()));
    std::ranges::transform(run, lowered_.begin(), absl::ascii_tolower);
    return {lowered_.data(), run.size()};
  }

  const TokenList& TokensOf(std::string_view run, uint8_t seen, TokenKind kind) {
    if (!(seen & kBeyondAsciiByte)) return Apply(Lowered(run), breaks_.InAscii(run), kind);
    // In most scripts the same few thousand runs make up the text.
    constexpr size_t kCachedBytes = 48;
    constexpr size_t kCachedRuns = 1 << 16;
    if (run.size() > kCachedBytes) return UnicodeTokens(run, kind);
    if (cache_.size() == kCachedRuns) cache_.clear();
    key_.assign(run).push_back(static_cast<char>(kind));
    const auto [entry, added] = cache_.try_emplace(key_);
    if (added) entry->second = UnicodeTokens(run, kind);
    return entry->second;
  }

 private:
  const TokenList& Apply(std::string_view text, std::span<const ByteRange> words, TokenKind kind) {
    list_.text.clear();
    list_.tokens.clear();
    if (kind == TokenKind::kVersion0) {
      for (const ByteRange word : words) {
        // ICU takes a space and the letter-like mark after it for one segment.
        SplitAtSpaces(word.In(text), [&](std::string_view token) { list_.Add(token, word); });
      }
    } else {
      (kind == TokenKind::kWords ? AddWords : AddSearchTokens)(text, words, list_);
    }
    return list_;
  }

  const TokenList& UnicodeTokens(std::string_view run, TokenKind kind) {
    if (kind == TokenKind::kVersion0) {
      const std::string normal = Normalize(run);
      return Apply(normal, breaks_.InUnicode(normal, false), kind);
    }
    std::string folded = Fold(run, &origins_);
    // Wide forms fold to ASCII. Unlike a space, a line break never joins the marks after it.
    std::ranges::replace_if(
        folded, [](uint8_t c) { return kByteClassesWithSigns[c] == kSeparatorByte; }, '\n');
    Apply(folded, breaks_.InUnicode(folded, true), kind);
    for (TokenList::Token& token : list_.tokens) {
      // One character may fold to several tokens, and each then covers all of it.
      const auto next = std::upper_bound(origins_.begin() + token.source.end, origins_.end(),
                                         origins_[token.source.end - 1]);
      token.source = {origins_[token.source.begin], next == origins_.end() ? run.size() : *next};
    }
    return list_;
  }

  WordBreaks breaks_;
  std::string lowered_;
  std::vector<uint32_t> origins_;
  TokenList list_;
  absl::flat_hash_map<std::string, TokenList> cache_;
  std::string key_;
};

Tokenizer::Tokenizer(v1::Tokenizer kind, uint32_t version)
    : whitespace_(kind == v1::TOKENIZER_WHITESPACE),
      version_(version),
      rules_(std::make_unique<Rules>()) {}

Tokenizer::~Tokenizer() = default;

void Tokenizer::Split(std::string_view text, Emit emit) {
  if (whitespace_)
    return IsValidUtf8(text) ? SplitAtSpaces(text, emit)
                             : SplitAtSpaces(EscapeInvalidUtf8(text), emit);
  const TokenKind kind = version_ == 0 ? TokenKind::kVersion0 : TokenKind::kWords;
  ForEachRun(text, version_ == 0 ? kByteClasses : kByteClassesWithSigns,
             [&](std::string_view run, uint8_t seen) {
               if (seen == kLowerByte || seen == kDigitByte) return emit(run);
               if ((seen & ~kLetterByte) == 0) return emit(rules_->Lowered(run));
               const TokenList& list = rules_->TokensOf(run, seen, kind);
               for (const TokenList::Token& token : list.tokens) emit(token.spelling.In(list.text));
             });
}

std::vector<std::string> Tokenizer::Split(std::string_view text) {
  std::vector<std::string> tokens;
  Split(text, [&](std::string_view token) { tokens.emplace_back(token); });
  return tokens;
}

void Tokenizer::SplitForSearch(std::string_view text, EmitSearchToken emit) {
  ForEachRun(text, kByteClassesWithSigns, [&](std::string_view run, uint8_t seen) {
    const size_t start = run.data() - text.data();
    if (seen == kLowerByte || seen == kDigitByte) return emit({run, start, start + run.size()});
    if ((seen & ~kLetterByte) == 0) return emit({rules_->Lowered(run), start, start + run.size()});
    const TokenList& list = rules_->TokensOf(run, seen, TokenKind::kSearch);
    for (const TokenList::Token& token : list.tokens) {
      emit({token.spelling.In(list.text), start + token.source.begin, start + token.source.end,
            token.joined});
    }
  });
}

std::string Tokenizer::Spelling(std::string_view word) const {
  if (whitespace_) return std::string(word);
  return version_ == 0 ? Normalize(word) : Fold(word);
}

}  // namespace firth
