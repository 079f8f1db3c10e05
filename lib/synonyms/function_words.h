#pragma once

#include <vector>

#include "lib/index/scoring/scorer.h"
#include "lib/synonyms/usage.h"

namespace firth {

// Finds words such as "the", "whose" and "upon" from the vectors. A corpus's commonest words are
// mostly of that kind, so the others are the frequent words that point the same way. The rarer a
// word, the more closely it must.
class FunctionWords {
 public:
  FunctionWords(const Vocabulary& vocabulary, const Scorer& scorer, const UsageSketches& usage);

  bool Has(WordId word) const { return word < found_.size() && found_[word]; }
  // A wider net, for where it costs little to lose a word such as "large": the word is short and
  // used as the commonest are, or so frequent that it tells few documents apart in any case.
  bool MayHave(WordId word) const { return word < possible_.size() && possible_[word]; }

 private:
  std::vector<bool> found_;
  std::vector<bool> possible_;
};

}  // namespace firth
