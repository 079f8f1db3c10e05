#include "lib/embed/analyzer.h"

#include <algorithm>
#include <new>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <libstemmer.h>
#include <unicode/locid.h>
#include <unicode/uscript.h>

#include "lib/text/folding.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

bool IsCjk(std::string_view token) {
  constexpr unsigned char kFirstLeadByte = 0xE3;  // Of U+3000, where the kana's block begins.
  if (static_cast<unsigned char>(token.front()) < kFirstLeadByte) return false;
  const auto first = static_cast<UChar32>(CodePoints(token).front());
  return std::ranges::any_of(
      std::array{USCRIPT_HAN, USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_HANGUL},
      [&](UScriptCode script) { return uscript_hasScript(first, script); });
}

}  // namespace

std::vector<std::string> StemmerNames() {
  std::vector<std::string> names;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name) names.emplace_back(*name);
  return names;
}

bool HasStemmer(const std::string& name) { return std::ranges::count(StemmerNames(), name) > 0; }

std::string StemmerName(std::string_view language) {
  const std::string given = absl::AsciiStrToLower(std::string(language));
  icu::UnicodeString display;
  std::string spelt_out;
  icu::Locale(given.c_str())
      .getDisplayLanguage(icu::Locale::getEnglish(), display)
      .toUTF8String(spelt_out);
  for (const std::string& name : StemmerNames()) {
    // "nb" is Norwegian Bokmål.
    if (name == given || absl::StartsWithIgnoreCase(spelt_out + " ", name + " ")) return name;
  }
  return "";
}

Analyzer::Analyzer(const std::string& language)
    : stemmer_(sb_stemmer_new(language.c_str(), nullptr), sb_stemmer_delete) {}

void Analyzer::Split(std::string_view text, Tokenizer::EmitSearchToken emit) {
  std::string pair;  // The last CJK character, which lies at [pair_begin, pair_end).
  size_t pair_begin = 0;
  size_t pair_end = text.npos;
  tokenizer_.SplitForSearch(text, [&](const SearchToken& token) {
    if (token.text.size() > kMaxWordBytes) return;
    if (token.joined || !IsCjk(token.text)) return emit(token);
    // Normalising may have changed the bytes, and then only the whole token has a place.
    const bool in_place = token.text.size() == token.end - token.begin;
    size_t characters = 0;
    for (size_t start = 0, end = 1; start < token.text.size(); start = end++, ++characters) {
      while (end < token.text.size() && IsContinuationByte(token.text[end])) ++end;
      const SearchToken character{token.text.substr(start, end - start),
                                  in_place ? token.begin + start : token.begin,
                                  in_place ? token.begin + end : token.end};
      emit(character);
      if (start > 0 || pair_end == token.begin)
        emit({pair.append(character.text), pair_begin, character.end, true});
      pair = character.text;
      pair_begin = character.begin;
      pair_end = character.end;
    }
    if (characters > 2) emit({token.text, token.begin, token.end, true});
  });
}

std::string Analyzer::Stem(std::string_view token) {
  if (!stemmer_) return WithoutAccents(token);
  const sb_symbol* stem = sb_stemmer_stem(
      stemmer_.get(), reinterpret_cast<const sb_symbol*>(token.data()), token.size());
  if (stem == nullptr) throw std::bad_alloc();
  const size_t bytes = sb_stemmer_length(stemmer_.get());
  return WithoutAccents(bytes > 0 ? std::string_view(reinterpret_cast<const char*>(stem), bytes)
                                  : token);
}

}  // namespace firth
