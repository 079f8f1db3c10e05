#pragma once

#include <span>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/embed/bag.h"
#include "trainer/epochs/epochs.h"
#include "trainer/search/examples.h"

namespace firth {

// One thread's state for training a search model. A step draws a batch of examples and lowers the
// softmax loss of finding each query's answer among all of the batch's (InfoNCE, van den Oord, Li
// and Vinyals 2018), by AdaGrad with one sum for each row. Threads update rows without locks.
class ContrastiveTrainer {
 public:
  static constexpr size_t kBatch = 256;

  // `squares` has AdaGrad's sums end to end, in its only row.
  ContrastiveTrainer(const Examples& examples, std::span<const float> idfs, float rate,
                     Matrix& vectors, Matrix& squares);

  TaskResult Step(Random& random);

 private:
  // Returns how many examples it drew, leaving out those with an empty side.
  size_t DrawBatch(Random& random);
  // Leaves in `errors_` each softmax probability, less 1 for the right answer. Returns the loss.
  double Compare(size_t count);
  void Differentiate(size_t count);
  void UpdateRows(size_t count);

  const Examples& examples_;
  std::span<const float> idfs_;
  float rate_;
  Matrix& vectors_;
  Matrix& squares_;

  // Text i is example i's query, and text kBatch + i its answer.
  std::vector<Bag> bags_;
  std::vector<float> lengths_;
  Matrix texts_;
  Matrix gradients_;  // One for each text's sum, and a last row for a word's.
  std::vector<const float*> text_rows_;
  std::vector<uint32_t> passages_;
  std::vector<float> errors_;
  std::vector<uint32_t> uses_;  // For each of the model's rows; zero between steps.
};

}  // namespace firth
