// Stage 3, by keeping some of the columns.
#pragma once

#include <span>
#include <vector>

#include "lib/space/space.h"
#include "trainer/count/weighting.h"

namespace firth {

// The entropy of each column's spread over the words, from raw counts.
std::vector<double> ColumnEntropies(const SparseMatrix& counts, const Marginals& sums);

// The variance of each column, over every row.
std::vector<double> ColumnVariances(const SparseMatrix& matrix);

// Keeps the `count` columns of a sparse space with the highest merit, in their old order. Up to
// 1,024 of them are stored dense.
void KeepColumns(std::span<const double> merits, size_t count, Space& space);

}  // namespace firth
