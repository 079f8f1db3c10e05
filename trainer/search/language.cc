#include "trainer/search/language.h"

#include <algorithm>
#include <cstdio>  // CLD2's header needs it first.

#include <absl/strings/ascii.h>
#include <cld2/public/compact_lang_det.h>

#include "lib/embed/analyzer.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

std::string SampleOf(const DocumentTable& documents) {
  constexpr size_t kSampledDocuments = 500;
  constexpr size_t kSampleBytes = 200'000;
  const size_t count = std::min(documents.size(), kSampledDocuments);
  std::string sample;
  for (size_t i = 0; i < count; ++i) {
    const Document document = documents[i * documents.size() / count];
    const std::string_view start = Utf8Prefix(document.body, kSampleBytes / count);
    sample.append(document.title).append(" ").append(start).append("\n");
  }
  return sample;
}

}  // namespace

StatusOr<std::string> StemmerFor(const std::string& language) {
  if (std::string stemmer = StemmerName(language); !stemmer.empty()) return stemmer;
  const std::string lower = absl::AsciiStrToLower(language);
  const auto is_known = [](const std::string& name) {
    return CLD2::GetLanguageFromName(name.c_str()) != CLD2::UNKNOWN_LANGUAGE;
  };
  // CLD2 writes some names in capitals, and some with only a first one.
  if (lower == kNoLanguage || is_known(lower) || is_known(absl::AsciiStrToUpper(lower)) ||
      is_known(absl::AsciiStrToUpper(lower.substr(0, 1)) + lower.substr(!lower.empty())))
    return std::string(kNoLanguage);
  return Invalid("--language {} is not known: give {} for no stemming, or one of {}",
                 Quoted(language), kNoLanguage, fmt::join(StemmerNames(), ", "));
}

DetectedLanguage DetectLanguage(const DocumentTable& documents) {
  const std::string sample = SampleOf(documents);
  bool reliable = false;
  const CLD2::Language language =
      CLD2::DetectLanguage(sample.c_str(), sample.size(), /*is_plain_text=*/true, &reliable);
  if (language == CLD2::UNKNOWN_LANGUAGE) return {"", std::string(kNoLanguage)};
  const std::string stemmer = StemmerName(CLD2::LanguageCode(language));
  return {absl::AsciiStrToLower(CLD2::LanguageName(language)),
          stemmer.empty() ? std::string(kNoLanguage) : stemmer};
}

}  // namespace firth
