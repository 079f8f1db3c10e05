#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lib/search/text_query.h"

namespace firth {

// A caller's texts, to be ranked as a search would rank them if they were documents without titles.
class CandidateTexts {
 public:
  explicit CandidateTexts(const Collection& collection)
      : collection_(collection), analyzer_(collection.language()) {}

  void Add(std::string_view text);

  // The stems that the texts have, so that a query's words are not respelt away from them.
  const Lexicon& stems() const { return stems_; }
  // Which of one text's words have vectors.
  WordCoverage CoverageOf(size_t text) const;

  // The score of each text's best passage. Nothing for a text that has no word to compare.
  std::vector<std::optional<double>> Rank(const TextQuery& query) const;

 private:
  const Collection& collection_;
  Analyzer analyzer_;
  Passages passages_;
  std::vector<size_t> first_passages_ = {0};
  Lexicon stems_;
  std::vector<TermId> word_terms_;  // A stem without a row is the model's size plus its own id.
};

}  // namespace firth
