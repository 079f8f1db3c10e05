#pragma once

#include <cstdint>
#include <numeric>
#include <variant>
#include <vector>

#include "firth/v1/space.pb.h"
#include "lib/base/matrix.h"
#include "lib/base/parallel.h"
#include "lib/space/sparse_matrix.h"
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
  std::vector<uint64_t> counts;  // Zeros if the source had none.
};

// One vector to a row, dense or sparse.
struct Vectors {
  const Matrix* dense() const { return std::get_if<Matrix>(&storage); }
  const SparseMatrix* sparse() const { return std::get_if<SparseMatrix>(&storage); }
  size_t rows() const { return dense() ? dense()->rows() : sparse()->rows(); }
  size_t dimension() const { return dense() ? dense()->columns() : sparse()->columns; }

  std::vector<float> Row(size_t row) const;
  std::vector<double> Lengths(size_t threads) const;
  // Zero rows stay zero.
  void ScaleRowsToUnitLength(size_t threads);

  std::variant<Matrix, SparseMatrix> storage;
};

// What a term-document space needs to search its documents. Otherwise it is empty.
struct Documents {
  Lexicon ids;
  Vectors vectors;                  // Sparse ones have a column for each word.
  std::vector<float> term_weights;  // Each word's factor in the weighting.
};

// What a trainer or an importer makes, a store keeps and a server answers from.
struct Space {
  v1::SpaceRecord record;
  Vocabulary vocabulary;
  Vectors vectors;
  Lexicon contexts;  // The name of each column, where columns have names.
  Phrases phrases;
  Matrix subwords;                     // A row for each bucket of record.subwords().
  std::vector<uint32_t> known_ngrams;  // If firth trained the subwords.
  Documents documents;

  // Only further training needs the rest.
  Matrix outputs;    // Each word's vector as a target.
  Matrix positions;  // CBOW's weights for each place in the window, left to right, if it has them.
  std::vector<Space> members;  // The networks of a blend. They go by its vocabulary.
};

}  // namespace firth
