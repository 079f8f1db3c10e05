#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "lib/records/table.h"

namespace firth {

struct CountTableLayout {
  bool triples = false;  // Rows of word, context and count, and not a row for each word.
  size_t first_row = 0;  // The first with counts, among the finder's rows.
  // The columns of triples.
  size_t word = 0;
  size_t context = 1;
  size_t count = 2;
  size_t width = 3;
  // The header of a table with a row for each word.
  std::vector<std::string> contexts;
  std::string header_place;
};

// Holds a table's first rows until they show its layout. That is usually two, but "owl,1,4" may be
// two counts or a numbered context and its count, and only a word that repeats tells which.
class CountTableLayoutFinder {
 public:
  // True once no more rows are needed.
  bool Add(const TableRow& row);
  StatusOr<CountTableLayout> Layout() const;

  // Without the titles above the header.
  const std::vector<TableRow>& rows() const { return rows_; }

 private:
  std::vector<TableRow> rows_;
  absl::flat_hash_set<std::string> words_;
  bool repeats_ = false;
};

}  // namespace firth
