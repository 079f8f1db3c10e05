// The queries and relevance judgements of a test collection.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lib/base/file.h"

namespace firth {

// Documents' ids and their grades. From 1 up a document is relevant.
using Grades = std::map<std::string, int>;

struct JudgedQuery {
  std::string id;
  std::string text;
  Grades grades;
};

struct JudgedQueries {
  std::string name;                  // The folder's.
  std::vector<JudgedQuery> queries;  // Those that have both a text and judgements, at least one.
  size_t without_text = 0;           // Judged queries that the file of queries lacks.
};

// Reads a folder laid out as BEIR's or TREC's collections are. A file's name tells its role, and
// where several files could be the queries or the judgements, `split` is in the name of the one.
StatusOr<JudgedQueries> ReadJudgedQueries(const fs::path& folder, const std::string& split);

}  // namespace firth
