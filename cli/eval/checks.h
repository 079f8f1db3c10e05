// One figure for each test set or judged collection, by which two versions can be compared.
#pragma once

#include <string>
#include <variant>

#include "cli/eval/judged_queries.h"
#include "cli/eval/test_set.h"
#include "firth/client.h"

namespace firth {

using Check = std::variant<TestSet, JudgedQueries>;

// A folder holds judged queries.
StatusOr<Check> ReadCheck(const std::string& path);

struct CheckScore {
  std::string set;
  std::string measure;
  double value;
};

// The first measure that `firth eval` gives. A question that is skipped counts as 0, so that a
// version cannot pass by losing the words that it would get wrong.
StatusOr<CheckScore> ScoreCheck(const Client& client, const std::string& space, const Check& check);

}  // namespace firth
