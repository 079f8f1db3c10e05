// Stage 2: what counts become. docs/models.md has the formulas.
#pragma once

#include <vector>

#include "lib/space/space.h"

namespace firth {

// Sums of a matrix of counts.
struct Marginals {
  explicit Marginals(const SparseMatrix& counts);

  std::vector<double> rows;
  std::vector<double> columns;
  double total = 0;
};

// Weights the counts in place; cells that become zero are dropped. Uses the options weighting,
// smoothing, context_smoothing and shift. For a term weighting, returns each word's weight.
std::vector<float> ApplyWeighting(const v1::TrainingOptions& options, const Marginals& sums,
                                  size_t threads, SparseMatrix& matrix);

}  // namespace firth
