#include "lib/synonyms/word_shapes.h"

#include <algorithm>
#include <ranges>
#include <string>

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kShortestStem = 3;

template <typename Range>
size_t CommonStart(const Range& a, const Range& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// The letters that Unicode Standard Annex 29 makes words of, and those of scripts without spaces.
// Lucene 8 knows Unicode 9.
bool MakesToken(char32_t character) {
  const auto c = static_cast<UChar32>(character);
  UVersionInfo age;
  u_charAge(c, age);
  if (!u_isalnum(c) || u_charType(c) == U_MODIFIER_LETTER || age[0] > 9) return false;
  const int kind = u_getIntPropertyValue(c, UCHAR_WORD_BREAK);
  const int script = u_getIntPropertyValue(c, UCHAR_SCRIPT);
  return kind == U_WB_ALETTER || kind == U_WB_HEBREW_LETTER || kind == U_WB_KATAKANA ||
         (kind == U_WB_NUMERIC &&
          u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH) != U_EA_FULLWIDTH) ||
         script == USCRIPT_HAN || script == USCRIPT_HIRAGANA ||
         u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

}  // namespace

bool IsNumber(std::string_view word) {
  const std::u32string characters = CodePoints(word);
  return std::ranges::any_of(characters,
                             [](UChar32 c) { return U_GET_GC_MASK(c) & U_GC_N_MASK; }) ||
         std::ranges::all_of(characters, [](UChar32 c) {
           return u_getIntPropertyValue(c, UCHAR_NUMERIC_TYPE) != U_NT_NONE;
         });
}

bool IsSearchable(std::string_view word) {
  return std::ranges::any_of(CodePoints(word), MakesToken);
}

bool HasOuterSign(std::string_view word) {
  constexpr uint32_t kWordCharacters = U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK;
  const auto is_sign = [](UChar32 c) { return (U_GET_GC_MASK(c) & kWordCharacters) == 0; };
  const std::u32string characters = CodePoints(word);
  return !characters.empty() && (is_sign(characters.front()) || is_sign(characters.back()));
}

std::optional<Endings> EndingsOf(std::string_view a, std::string_view b) {
  constexpr size_t kLongestEnding = 4;
  const size_t stem = Utf8Prefix(a, CommonStart(a, b)).size();
  const Endings endings(std::min(a, b).substr(stem), std::max(a, b).substr(stem));
  if (a == b || CountCharacters(endings.first) > kLongestEnding ||
      CountCharacters(endings.second) > kLongestEnding ||
      CountCharacters(a.substr(0, stem)) < kShortestStem)
    return std::nullopt;
  return endings;
}

bool ShareStem(std::string_view a, std::string_view b) {
  if (CommonStart(a, b) < kShortestStem) return false;
  const std::u32string x = CodePoints(a);
  const std::u32string y = CodePoints(b);
  const size_t stem = CommonStart(x, y);
  return stem >= kShortestStem && 5 * stem >= 3 * std::min(x.size(), y.size());
}

bool DifferByPrefix(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty() || a.back() != b.back()) return false;
  const std::u32string x = CodePoints(a);
  const std::u32string y = CodePoints(b);
  const size_t shorter = std::min(x.size(), y.size());
  const size_t end = CommonStart(std::views::reverse(x), std::views::reverse(y));
  return end == shorter || (end >= 4 && end + 2 >= shorter);
}

bool DifferBySpelling(std::string_view a, std::string_view b) {
  constexpr size_t kShortestWord = 5;
  std::u32string shorter = CodePoints(a);
  std::u32string longer = CodePoints(b);
  if (shorter.size() > longer.size()) shorter.swap(longer);
  const size_t at = CommonStart(shorter, longer);
  if (shorter.size() < kShortestWord || at == 0 || at == longer.size()) return false;
  if (shorter.size() < longer.size()) return longer.erase(at, 1) == shorter;
  if (at + 1 < longer.size()) std::swap(longer[at], longer[at + 1]);
  return longer == shorter;
}

}  // namespace firth
