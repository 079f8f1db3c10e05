#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/file.h"
#include "lib/text/lexicon.h"

namespace firth {

// Queries, each with the document that its user chose.
struct QueryLog {
  struct Pair {
    WordId query;
    WordId id;
  };

  static StatusOr<QueryLog> Read(const fs::path& file);

  // The distinct queries that chose a document, one to a line: the commonest that fit in
  // kMostQueryBytes.
  std::string_view QueriesOf(std::string_view id) const;

  Lexicon queries;
  Lexicon ids;
  std::vector<Pair> pairs;  // With repeats, so that a frequent choice is learned more.
  std::vector<std::string> queries_by_id;
};

}  // namespace firth
