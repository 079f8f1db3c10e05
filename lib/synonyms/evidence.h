// What a corpus says about its words that their vectors do not. It is gathered after training, and
// kept as the part "synonyms" of the space.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "lib/space/space.h"
#include "lib/synonyms/mutual_neighbors.h"
#include "lib/synonyms/usage.h"

namespace firth {

// A corpus's word ids in order, function words included. An id beyond the vocabulary ends a
// document. `read` fills its span from a place on, and is called from several threads.
struct WordStream {
  uint64_t size = 0;
  std::function<Status(uint64_t first, std::span<WordId> ids)> read;
};

// Adds the part to a space that has its vocabulary, most frequent first, and its vectors. If the
// space was trained further from `base`, it keeps what that one's corpus said.
Status AddSynonymEvidence(const WordStream& corpus, size_t threads, Space& space,
                          const Space* base = nullptr);

// Empty for a space that lacks the part, such as an imported one.
struct SynonymEvidence {
  static SynonymEvidence Of(const Space& space);

  bool AreSynonyms(WordId a, WordId b) const;

  UsageSketches usage;
  Array<WordPair> synonyms;  // In order.
};

}  // namespace firth
