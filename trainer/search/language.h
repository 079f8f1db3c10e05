#pragma once

#include <string>

#include "lib/search/document_table.h"

namespace firth {

struct DetectedLanguage {
  std::string name;     // Such as "polish". Empty if the text is too short or too mixed to tell.
  std::string stemmer;  // One of StemmerNames, or kNoLanguage.
};

// The stemmer for a language that the user names, or kNoLanguage if it has none. An error for what
// is no language's name or code.
StatusOr<std::string> StemmerFor(const std::string& language);

// The main language of a sample of the documents.
DetectedLanguage DetectLanguage(const DocumentTable& documents);

}  // namespace firth
