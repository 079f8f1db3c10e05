#include "lib/text/folding.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace firth {
namespace {

constexpr UChar32 kDropped = -1;
constexpr UChar32 kZeroWidthJoiner = 0x200D;

const icu::Normalizer2& NormalizerOf(const icu::Normalizer2* (*get)(UErrorCode&)) {
  UErrorCode error = U_ZERO_ERROR;
  return *get(error);
}

bool Within(UChar32 point, UChar32 first, UChar32 last) { return point >= first && point <= last; }
bool IsAccent(UChar32 point) { return Within(point, 0x300, 0x36F); }

UChar32 BaseLetter(UChar32 point) {
  static const icu::Normalizer2& nfd = NormalizerOf(icu::Normalizer2::getNFDInstance);
  icu::UnicodeString parts;
  return nfd.getDecomposition(point, parts) ? parts.char32At(0) : point;
}

// Negative for bytes that are not UTF-8.
UChar32 TakeCharacter(std::string_view text, size_t& at) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  UChar32 point = 0;
  U8_NEXT(bytes, at, text.size(), point);  // NOLINT(bugprone-inc-dec-in-conditions)
  return point;
}

void AppendCharacter(UChar32 point, std::string& text) {
  char bytes[U8_MAX_LENGTH];  // NOLINT(modernize-avoid-c-arrays): ICU's macro.
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, point);
  text.append(bytes, size);
}

// These end a word, where NFKC would drop them or make Acme™ into acmetm.
bool SeparatesWords(UChar32 point) {
  return point < 0 || point == 0x200B || point == U'™' || point == U'℠';
}

// The form that is kept of a character that has been through NFKC_Casefold.
UChar32 UsualVariant(UChar32 point, UChar32 before) {
  switch (point) {
    case U'’':
    case U'ʼ':
      return '\'';
    case U'‐':
      return '-';
    case U'ı':  // Capital I stands for it in Turkish, and for i elsewhere.
      return 'i';
    case U'ș':  // Romanian is written with either.
      return U'ş';
    case U'ț':
      return U'ţ';
    case U'ё':
      return U'е';
    case 0x622:  // Alef with madda, hamza or wasla.
    case 0x623:
    case 0x625:
    case 0x671:
      return 0x627;
    case 0x649:  // Alef maksura and Persian yeh.
    case 0x6CC:
      return 0x64A;
    case 0x629:  // Teh marbuta.
      return 0x647;
    case 0x6A9:  // Persian kaf.
      return 0x643;
    case 0x640:  // Tatweel and superscript alef.
    case 0x670:
      return kDropped;
    default:
      break;
  }
  if (point < 0x300) return point;
  // The dot of İ, and the marks of stress in Greek and Cyrillic.
  if (IsAccent(point))
    return (point == 0x307 && before == 'i') || Within(before, 0x370, 0x4FF) ? kDropped : point;
  if (Within(point, 0x370, 0x3FF) || Within(point, 0x1F00, 0x1FFF)) return BaseLetter(point);
  // The vowel marks of Hebrew and Arabic, and emoji's skin tones.
  const bool vowel_mark = Within(point, 0x591, 0x6ED) && u_charType(point) == U_NON_SPACING_MARK;
  if (vowel_mark || Within(point, 0x1F3FB, 0x1F3FF)) return kDropped;
  return u_isdigit(point) ? '0' + u_charDigitValue(point) : point;
}

// `cluster` is a character with the marks that may compose with it.
void AppendFolded(const icu::Normalizer2& casefold, const icu::UnicodeString& cluster,
                  std::string& text) {
  UErrorCode error = U_ZERO_ERROR;
  const bool inert = cluster.length() == 1 && casefold.isInert(cluster[0]);
  const icu::UnicodeString normal = inert ? cluster : casefold.normalize(cluster, error);
  UChar32 before = 0;
  for (int32_t at = 0; at < normal.length(); at = normal.moveIndex32(at, 1)) {
    const UChar32 point = UsualVariant(normal.char32At(at), before);
    if (point != kDropped) AppendCharacter(before = point, text);
  }
}

}  // namespace

bool IsEmoji(char32_t point) {
  constexpr char32_t kFirstPictograph = 0x2600;  // Below are ©, ‼ and arrows.
  const auto has = [&](UProperty property) {
    return u_hasBinaryProperty(static_cast<UChar32>(point), property) != 0;
  };
  return point > 0x2000 &&
         (has(UCHAR_EMOJI_PRESENTATION) || (point >= kFirstPictograph && has(UCHAR_EMOJI)));
}

std::string Fold(std::string_view text, std::vector<uint32_t>* origins) {
  static const icu::Normalizer2& casefold = NormalizerOf(icu::Normalizer2::getNFKCCasefoldInstance);
  std::string folded;
  if (origins != nullptr) origins->clear();
  icu::UnicodeString cluster;
  size_t cluster_start = 0;
  const auto flush = [&] {
    AppendFolded(casefold, cluster, folded);
    cluster.remove();
  };
  const auto mark = [&] {
    if (origins != nullptr) origins->resize(folded.size(), cluster_start);
  };
  // As in Unicode's stream-safe format: sorting a longer run of marks would take quadratic time.
  constexpr int32_t kLongestCluster = 32;
  UChar32 before = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    UChar32 point = TakeCharacter(text, at);
    if (SeparatesWords(point)) point = ' ';
    if (casefold.hasBoundaryBefore(point) || cluster.length() >= kLongestCluster) {
      // A joiner makes one emoji of several, and elsewhere only shapes letters.
      const bool joins =
          before == kZeroWidthJoiner && IsEmoji(point) && IsEmoji(cluster.char32At(0));
      flush();
      if (joins) AppendCharacter(before, folded);
      mark();
      cluster_start = start;
    }
    cluster.append(before = point);
  }
  flush();
  mark();
  return folded;
}

std::string WithoutAccents(std::string_view word) {
  if (std::ranges::all_of(word, absl::ascii_isascii)) return std::string(word);
  std::string plain;
  for (size_t at = 0; at < word.size();) {
    const UChar32 point = TakeCharacter(word, at);
    if (point < 0 || IsAccent(point)) continue;
    constexpr std::u32string_view kStroked = U"øđłħ";
    const size_t stroked = kStroked.find(point);
    const UChar32 base = stroked != kStroked.npos ? "odlh"[stroked] : BaseLetter(point);
    AppendCharacter(base < 0x80 ? base : point, plain);
  }
  return plain;
}

}  // namespace firth
