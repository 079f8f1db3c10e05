#pragma once

#include <span>

#include "lib/index/scoring/query.h"
#include "lib/index/scoring/scorer.h"

namespace firth {

// Answers queries from a table of each distinct term's cosine with every row. 3CosMul needs the
// terms apart, and on sparse vectors a word costs so much that queries must share it. `postings`
// are the cells of sparse vectors by column, and null for dense ones.
void SearchTermwise(const Scorer& scorer, const SparseMatrix* postings,
                    std::span<const Query* const> queries, std::span<Answer* const> answers);

}  // namespace firth
