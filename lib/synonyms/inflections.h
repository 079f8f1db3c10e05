#pragma once

#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "lib/synonyms/word_sample.h"
#include "lib/synonyms/word_shapes.h"

namespace firth {

// The changes of ending that keep a word's meaning, such as -ed to -ing. They are those that many
// pairs of the vocabulary show, with vectors about as near as under the commonest change (after
// Soricut and Och 2015). So -ful to -less is not one, and no language is known in advance.
class Inflections {
 public:
  // `words` must outlive it.
  Inflections(const Lexicon& words, const Scorer& scorer, const ChanceCosines& chance);

  // By spelling alone: the caller must know that the words are near, or "new" and "news" pass.
  bool Relate(std::string_view a, std::string_view b) const;

 private:
  absl::flat_hash_set<Endings> changes_;
};

}  // namespace firth
