// The layout of a word's usage: the bins of the words before it, then those of the words after it.
#pragma once

#include "lib/synonyms/usage.h"

namespace firth {

constexpr size_t kSideBins = kUsageBins / 2;
constexpr size_t kEndOfDocumentBin = kSideBins - 1;

// The commonest words say most about grammar, so each has a bin to itself.
inline size_t BinOfWord(WordId word) {
  constexpr WordId kOwnBins = 32;
  return word < kOwnBins ? word : kOwnBins + word % WordId{kEndOfDocumentBin - kOwnBins};
}

}  // namespace firth
