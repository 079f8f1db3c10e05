// How words are used: which words stand directly before and after each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/array.h"
#include "lib/text/lexicon.h"

namespace firth {

// A word's neighbours on each side are hashed into half of this many bins.
constexpr size_t kUsageBins = 256;

class UsageCounts {
 public:
  // For the ids below `words`. Ids from `vocabulary_size` up are the ends of documents.
  UsageCounts(size_t words, size_t vocabulary_size)
      : words_(words), vocabulary_size_(vocabulary_size), counts_(words * kUsageBins) {}

  // Counts every id but the first and the last.
  void Add(std::span<const WordId> ids);
  void Add(const UsageCounts& other);

  uint64_t Occurrences(WordId word) const;

  // A row of kUsageBins for each word: ln((count + 1) / (expected + 1)), seen from the mean of all
  // rows, at length 127. It is zero for a word that was seen too seldom.
  std::vector<int8_t> Sketches() const;

 private:
  size_t BinOf(WordId id) const;

  size_t words_;
  size_t vocabulary_size_;
  std::vector<uint32_t> counts_;
};

// Two words with like sketches can take each other's place in a sentence. Synonyms can, and so can
// opposites and siblings; words that only share a topic cannot.
class UsageSketches {
 public:
  UsageSketches() = default;
  explicit UsageSketches(Array<int8_t> rows) : rows_(std::move(rows)) {}

  // Empty if the word has none.
  std::span<const int8_t> Of(WordId word) const;
  std::optional<double> Cosine(WordId a, WordId b) const;

 private:
  Array<int8_t> rows_;
};

}  // namespace firth
