#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "firth/v1/space.pb.h"
#include "lib/base/matrix.h"
#include "lib/base/parallel.h"
#include "lib/space/part.h"
#include "lib/space/quantized_matrix.h"
#include "lib/space/vectors.h"
#include "lib/text/lexicon.h"
#include "lib/text/phrases.h"

namespace firth {

constexpr size_t kMaxDenseDimension = 20'000;

// Most frequent first, ties in order of their bytes; or in the order of an imported file.
struct Vocabulary {
  size_t size() const { return words.size(); }
  uint64_t total() const { return std::reduce(counts.begin(), counts.end()); }

  // Adds to the count of a word, which may be new.
  WordId Add(std::string_view word, uint64_t count) {
    const auto [id, added] = words.Add(word);
    if (added) counts.push_back(0);
    counts[id] += count;
    return id;
  }

  Lexicon words;
  CowVector<uint64_t> counts;  // Zeros if the source had none.
};

// What a term-document space needs to search its documents. Otherwise it is empty.
struct Documents {
  Lexicon ids;
  Vectors vectors;                // Sparse ones have a column for each word.
  CowVector<float> term_weights;  // Each word's factor in the weighting.
};

// What a trainer or an importer makes, a store keeps and a server answers from.
struct Space {
  bool has_training_state() const { return outputs.columns() > 0 || !members.empty(); }

  v1::SpaceRecord record;
  Vocabulary vocabulary;
  Vectors vectors;
  Lexicon contexts;  // The name of each column, where columns have names.
  Phrases phrases;
  QuantizedMatrix subwords;          // A row for each bucket of record.subwords().
  CowVector<uint32_t> known_ngrams;  // If firth trained the subwords.
  Documents documents;
  PartMap parts;  // Whatever else is stored with it, such as an index.

  // Only further training needs the rest.
  Matrix outputs;    // Each word's vector as a target.
  Matrix positions;  // CBOW's weights for each place in the window, left to right, if it has them.
  std::vector<Space> members;     // The networks of a blend. They go by its vocabulary.
  PartMap stored_training_state;  // What the three were read from, for the next version to share.
};

}  // namespace firth
