#pragma once

#include <memory>
#include <span>

#include "lib/base/random.h"
#include "lib/simd/row_ops.h"
#include "lib/space/space.h"

namespace firth {

constexpr size_t kMostNegatives = 200;

// The loss of predicting a word from input vectors, and the descent on it. A thread has its own
// Objective; all of them update the same output vectors without locks (Hogwild, Niu et al. 2011).
class Objective {
 public:
  virtual ~Objective() = default;

  // Shares the tables and the output vectors.
  virtual std::unique_ptr<Objective> ForAnotherThread() const = 0;

  // Readies the steps that will predict `words`, which must outlive them.
  virtual void Prepare(std::span<const WordId> words, Random& random) = 0;

  // Each of `inputs` predicts words[position]. Moves the inputs and the output vectors one step
  // down the gradient, and returns the summed loss. `upcoming` is a row worth prefetching.
  virtual float Step(size_t position, simd::Rows inputs, float rate, const float* upcoming) = 0;

  // Ends the steps. Until then, some of their changes to the output vectors may be held back.
  virtual void Finish() {}
};

inline size_t OutputRows(const v1::TrainingOptions& options, size_t words) {
  return options.objective() == v1::OBJECTIVE_COMBINED ? 2 * words : words;
}

// Sets `outputs`, which must outlive the result, to the objective's vectors, all zero.
std::unique_ptr<Objective> MakeObjective(const v1::TrainingOptions& options,
                                         std::span<const uint64_t> counts, size_t threads,
                                         Matrix& outputs);

}  // namespace firth
