#pragma once

#include <memory>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "trainer/epochs/epochs.h"
#include "trainer/predict/network.h"
#include "trainer/predict/objective.h"
#include "trainer/predict/private_rows.h"

namespace firth {

// How much of the corpus trains each word and each n-gram.
struct SamplingRates {
  SamplingRates(const Vocabulary& vocabulary, double sample, const Network& network,
                size_t threads);

  float ShareOf(size_t row) const { return row < ngram_shares.size() ? ngram_shares[row] : 1; }

  // For each word, 2^32 times the chance that an occurrence of it is trained on, less 1.
  std::vector<uint32_t> keep;
  // For each n-gram row, its share of a word's change. Words take their steps on private copies, so
  // an n-gram of many, such as the prefix of every id, would take them all at once and diverge.
  // Only the first rows are listed, and the rest take the whole.
  std::vector<float> ngram_shares;
};

// One thread's state: slides a window over blocks of the corpus.
class alignas(128) WindowTrainer {
 public:
  WindowTrainer(const v1::TrainingOptions& options, const SamplingRates& rates, Network& network,
                std::unique_ptr<Objective> objective);

  // Adds its loss to `result`.
  void Train(std::span<const WordId> block, Task& task, TaskResult& result);

 private:
  void Subsample(std::span<const WordId> block, Random& random);
  void StartStretch(size_t center);
  void ComposeInputs(const NgramTable& table, size_t center);
  // The window is words [first, end), less its centre.
  float Step(size_t center, size_t first, size_t end, float rate);

  const v1::TrainingOptions& options_;
  const SamplingRates& rates_;
  Network& network_;
  std::unique_ptr<Objective> objective_;
  Matrix hidden_;
  PrivateRows private_;
  absl::flat_hash_map<WordId, float*> composed_;
  std::vector<float*> positions_;
  std::vector<float*> window_storage_;
  std::vector<WordId> words_;
  std::vector<float*> inputs_;  // The vector of each of words_.
  std::vector<size_t> document_ends_;
};

}  // namespace firth
