// Stage 3, by truncated singular value decomposition.
#pragma once

#include <vector>

#include "lib/space/sparse_matrix.h"
#include "trainer/corpus/training_context.h"

namespace firth {

struct Svd {
  Matrix scaled_left;          // U times the singular values.
  std::vector<double> values;  // Largest first; 0 beyond the rank.
};

// The `rank` largest singular triplets of the matrix, background included; `rank` is at most its
// shorter side. The result is exact for a small matrix and otherwise found by randomised subspace
// iteration (Halko, Martinsson and Tropp 2011) with the shifts of dashSVD (Feng et al. 2024).
StatusOr<Svd> TruncatedSvd(const SparseMatrix& matrix, size_t rank, uint64_t seed,
                           const TrainingContext& training);

}  // namespace firth
