#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/random.h"
#include "lib/search/passages.h"

namespace firth {

// A logged query as rows, with the first passage of the document that it chose.
struct LoggedQuery {
  std::vector<WordId> rows;
  uint32_t passage;
};

// Makes up queries, each with the passage that answers it: the inverse cloze task (Lee, Chang and
// Toutanova 2019), with titles as queries too. Thread-safe.
class Examples {
 public:
  // `word_rows` has the row of each of the passages' words; one of `rows` or more stands for none.
  // The arguments must outlive it.
  Examples(const Passages& passages, std::span<const WordId> word_rows, size_t rows,
           std::span<const LoggedQuery> log)
      : passages_(passages), word_rows_(word_rows), rows_(rows), log_(log) {}

  // Sets both texts to rows, with repeats, and returns the answer's passage.
  uint32_t Draw(Random& random, std::vector<WordId>& query, std::vector<WordId>& answer) const;

 private:
  void Add(Token token, std::vector<WordId>& text) const {
    if (word_rows_[IdOf(token)] < rows_) text.push_back(word_rows_[IdOf(token)]);
  }

  const Passages& passages_;
  std::span<const WordId> word_rows_;
  size_t rows_;
  std::span<const LoggedQuery> log_;
};

}  // namespace firth
