#include "trainer/predict/window_trainer.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace firth {
namespace {

// Composed vectors and position weights are private for this many steps.
constexpr size_t kStretch = 256;
// Position weights have a part in every step, so a sample of the steps teaches them enough.
constexpr size_t kStepsPerWeightUpdate = 8;
// Every step writes the window, so it must not share a cache line with what another thread reads.
constexpr size_t kGuardPointers = 16;

// A step moves each component of the window's mean by the mean square of its weights times the
// rate. Holding that at 1 keeps the rate what the user chose; left free, it grows until training
// diverges.
void BalanceWeights(Matrix& positions) {
  std::vector<float> scales(positions.columns(), FLT_MIN);
  for (size_t row = 0; row < positions.rows(); ++row) {
    for (size_t i = 0; i < scales.size(); ++i) scales[i] += positions[row][i] * positions[row][i];
  }
  for (float& scale : scales) scale = std::sqrt(positions.rows() / scale);
  for (size_t row = 0; row < positions.rows(); ++row)
    std::ranges::transform(positions[row], scales, positions.data(row), std::multiplies());
}

}  // namespace

SamplingRates::SamplingRates(const Vocabulary& vocabulary, double sample, const Network& network,
                             size_t threads)
    : ngram_shares(network.ngrams.rows()) {
  // sqrt(t / f) + t / f, as the word2vec tool has it; the paper's eq. 5 has only the first term.
  const double threshold = sample * vocabulary.total();
  double all_kept = 0;
  for (const uint64_t count : vocabulary.counts) {
    const double ratio = sample > 0 && count > 0 ? threshold / count : 1;
    keep.push_back(std::min(1.0, std::sqrt(ratio) + ratio) * UINT32_MAX);
    all_kept += static_cast<double>(count) * keep.back();
  }
  if (!network.ngram_table) return;
  // How many private copies include each row at one time, and the most that count in full.
  std::vector<double> copies(ngram_shares.size());
  constexpr double kMostCopies = 16;
  for (WordId word = 0; word < vocabulary.size(); ++word) {
    const double chance = vocabulary.counts[word] / all_kept * keep[word];
    const double holders = -std::expm1(-chance * kStretch) * threads;
    for (const uint32_t row : network.ngram_table->RowsOf(word)) copies[row] += holders;
  }
  std::ranges::transform(copies, ngram_shares.begin(),
                         [&](double count) { return std::min(1.0, kMostCopies / count); });
  while (!ngram_shares.empty() && ngram_shares.back() == 1) ngram_shares.pop_back();
}

WindowTrainer::WindowTrainer(const v1::TrainingOptions& options, const SamplingRates& rates,
                             Network& network, std::unique_ptr<Objective> objective)
    : options_(options),
      rates_(rates),
      network_(network),
      objective_(std::move(objective)),
      hidden_(2, options.dim()),
      private_(kStretch + 4 * size_t{options.window()}, options.dim()),
      positions_(network.positions.rows()),
      window_storage_(2 * (options.window() + 1 + kGuardPointers)) {}

void WindowTrainer::Train(std::span<const WordId> block, Task& task, TaskResult& result) {
  Subsample(block, task.random);
  objective_->Prepare(words_, task.random);
  inputs_.clear();
  for (const WordId word : words_) inputs_.push_back(network_.words.data(word));
  // The rate falls in a straight line over the run.
  const double first_rate = options_.learning_rate() * (1 - task.progress_before);
  const double fall = options_.learning_rate() * (task.progress_after - task.progress_before) /
                      std::max<size_t>(1, words_.size());
  const size_t reach = options_.window();
  size_t start = 0;
  for (const size_t stop : document_ends_) {
    for (size_t center = start; center < stop; ++center) {
      if (center % kStretch == 0) StartStretch(center);
      // A random radius weighs near words more than far ones, unless weights are learned for that.
      const size_t radius = positions_.empty() ? 1 + task.random.Below(reach) : reach;
      const size_t left = center - std::min(radius, center - start);
      const size_t right = std::min(stop, center + radius + 1);
      if (right - left == 1) continue;
      result.loss += Step(center, left, right, first_rate - fall * center);
      result.terms += options_.model() == v1::MODEL_SKIPGRAM ? right - left - 1 : 1;
    }
    start = stop;
  }
  objective_->Finish();
  private_.WriteBack();
}

void WindowTrainer::Subsample(std::span<const WordId> block, Random& random) {
  words_.resize(block.size());
  document_ends_.clear();
  size_t kept = 0;
  for (const WordId word : block) {
    if (word == kEndOfDocument) {
      document_ends_.push_back(kept);
    } else {
      words_[kept] = word;
      kept += static_cast<uint32_t>(random.Next()) <= rates_.keep[word];
    }
  }
  words_.resize(kept);
  document_ends_.push_back(kept);
}

void WindowTrainer::StartStretch(size_t center) {
  private_.WriteBack();
  if (!positions_.empty()) BalanceWeights(network_.positions);
  for (size_t i = 0; i < positions_.size(); ++i) {
    private_.Include(network_.positions.data(i));
    positions_[i] = private_.AddCopy();
  }
  if (network_.ngram_table) ComposeInputs(*network_.ngram_table, center);
  private_.Fill();
}

void WindowTrainer::ComposeInputs(const NgramTable& table, size_t center) {
  composed_.erase(composed_.begin(), composed_.end());  // Unlike clear(), it keeps the table.
  const size_t reach = options_.window();
  const size_t end = std::min(words_.size(), center + kStretch + reach);
  const size_t first = center - std::min(center, reach);
  for (size_t i = first; i < end; ++i) __builtin_prefetch(table.RowsOf(words_[i]).data());
  for (size_t i = first; i < end; ++i) {
    float*& vector = composed_[words_[i]];
    if (vector == nullptr) {
      private_.Include(network_.words.data(words_[i]));
      for (const uint32_t row : table.RowsOf(words_[i]))
        private_.Include(network_.ngrams.data(row), rates_.ShareOf(row));
      vector = private_.AddCopy();
    }
    inputs_[i] = vector;
  }
}

float WindowTrainer::Step(size_t center, size_t first, size_t end, float rate) {
  const std::span<float*> window =
      std::span(window_storage_).subspan(kGuardPointers, end - first - 1);
  for (size_t i = 0; i < window.size(); ++i) window[i] = inputs_[first + i + (first + i >= center)];
  const float* upcoming = inputs_[std::min(center + options_.window() + 2, inputs_.size() - 1)];
  if (options_.model() == v1::MODEL_SKIPGRAM)
    return objective_->Step(center, window, rate, upcoming);

  // As in word2vec, each word of the window takes the whole of the mean's step.
  const size_t dim = options_.dim();
  float* mean = hidden_.data(0);
  float* before = hidden_.data(1);
  if (positions_.empty()) {
    simd::AverageRows(window, dim, std::array{mean, before});
    const float loss = objective_->Step(center, {&mean, 1}, rate, upcoming);
    simd::AddDifference(mean, before, dim, window);
    return loss;
  }
  // The mean of weights * vectors, component by component (Mikolov et al. 2018, section 2.2).
  const simd::Rows weights =
      std::span(positions_).subspan(options_.window() - (center - first), window.size());
  simd::AverageProducts(window, weights, dim, std::array{mean, before});
  const float loss = objective_->Step(center, {&mean, 1}, rate, upcoming);
  simd::AddWeightedDifference(mean, before, dim, 1, weights, window);
  if (center % kStepsPerWeightUpdate == 0) {
    const float scale = static_cast<float>(kStepsPerWeightUpdate) / positions_.size();
    simd::AddWeightedDifference(mean, before, dim, scale, window, weights);
  }
  return loss;
}

}  // namespace firth
