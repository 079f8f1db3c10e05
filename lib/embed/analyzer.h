#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/text/tokenizer.h"

struct sb_stemmer;

namespace firth {

// The language of a space whose words are not stemmed.
constexpr std::string_view kNoLanguage = "none";

// Snowball's name for a language that is given by that name or by an ISO 639 code, such as
// "german" for "de". Empty if Snowball has no stemmer for it.
std::string StemmerName(std::string_view language);
std::vector<std::string> StemmerNames();
bool HasStemmer(const std::string& name);

// Turns text into the words and stems of a search space, for documents and queries alike. One
// thread uses an Analyzer at a time.
class Analyzer {
 public:
  // `language` is kNoLanguage or one of StemmerNames.
  explicit Analyzer(const std::string& language);

  // As Tokenizer::SplitForSearch. But spaces do not end the words of Chinese, Japanese and Korean,
  // and a dictionary cuts a query otherwise than a document. So each of their characters is a
  // token, followed by its pair with the one before it as a joined token.
  void Split(std::string_view text, Tokenizer::EmitSearchToken emit);

  // What the forms of a token have in common. It has no accents.
  std::string Stem(std::string_view token);

 private:
  Tokenizer tokenizer_{v1::TOKENIZER_UNICODE, kTokenizerVersion};
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
};

}  // namespace firth
