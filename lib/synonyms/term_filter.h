#pragma once

#include <span>
#include <vector>

#include "lib/synonyms/evidence.h"
#include "lib/synonyms/function_words.h"
#include "lib/synonyms/inflections.h"

namespace firth {

// Decides which near words a search engine may be given. Nearness alone would give it other
// numbers, opposites, siblings such as two colours, and function words. Thread-safe.
class TermFilter {
 public:
  // How many of a word's neighbours SynonymsAmong should be given.
  static constexpr size_t kNeighbors = 20;

  // Both must outlive it. It reads a sample of the vectors, which takes tens of milliseconds.
  TermFilter(const Space& space, const Scorer& scorer);

  // Whether a word may be on either side of a rule, or be added to a query.
  bool IsContentWord(WordId word) const;

  // Of a word's neighbours, nearest first, those that can stand for it: first the synonyms that the
  // corpus bears out, and then its other forms and spellings.
  std::vector<WordId> SynonymsAmong(WordId word, std::span<const Hit> neighbors) const;

  // Keeps the candidates that may be added to a query of these words: the words themselves, their
  // forms and synonyms, and content words that could not take the place of any of them. It keeps
  // their order, and does not read their scores.
  void KeepExpansions(std::span<const WordId> query, std::vector<Hit>& candidates) const;

 private:
  TermFilter(const Space& space, const Scorer& scorer, const ChanceCosines& chance);

  bool AreSynonyms(WordId a, WordId b) const;
  bool MeansTheSame(WordId word, WordId candidate) const;
  bool CouldReplace(WordId word, const Probe& vector, WordId candidate) const;

  const Lexicon& words_;
  const Scorer& scorer_;
  SynonymEvidence evidence_;
  FunctionWords function_words_;
  Inflections inflections_;
  double near_;
  double somewhat_near_;
};

}  // namespace firth
