#include "trainer/predict/predict.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "lib/base/machine.h"
#include "trainer/epochs/epochs.h"
#include "trainer/predict/objective.h"

namespace firth {
namespace {

// A word is kept with probability sqrt(t / f) + t / f, as the word2vec tool does it; the paper's
// eq. 5 has only the first term. The result is that probability times 2^32, less 1.
std::vector<uint32_t> KeepThresholds(const Vocabulary& vocabulary, double sample) {
  const double threshold = sample * vocabulary.total();
  std::vector<uint32_t> thresholds;
  for (const uint64_t count : vocabulary.counts) {
    const double ratio = sample > 0 && count > 0 ? threshold / count : 1;
    thresholds.push_back(std::min(1.0, std::sqrt(ratio) + ratio) * UINT32_MAX);
  }
  return thresholds;
}

// A hierarchical softmax starts its output vectors again, since new counts make a new tree.
void Inherit(const Space& base, const Lexicon& words, Matrix& inputs, Matrix& outputs) {
  for (WordId old = 0; old < base.vocabulary.size(); ++old) {
    const std::optional<WordId> word = words.Find(base.vocabulary.words[old]);
    if (!word) continue;
    std::ranges::copy((*base.vectors.dense())[old], inputs.data(*word));
    if (base.outputs.rows() > 0) std::ranges::copy(base.outputs[old], outputs.data(*word));
  }
}

// One thread's state: slides a window over blocks of the corpus.
class alignas(128) WindowTrainer {
 public:
  WindowTrainer(const v1::TrainingOptions& options, std::span<const uint32_t> keep, Matrix& inputs,
                std::unique_ptr<Objective> objective)
      : options_(options),
        keep_(keep),
        inputs_(inputs),
        objective_(std::move(objective)),
        hidden_(2, inputs.columns()) {}

  StatusOr<TaskResult> Train(const TokenStream& stream, uint64_t first, uint64_t end, Task& task) {
    words_.resize(end - first);
    FIRTH_RETURN_IF_ERROR(stream.Read(first, words_));
    TaskResult result{.units = words_.size()};
    Subsample(task.random);
    objective_->Prepare(words_, task.random);
    // The rate falls in a straight line over the run.
    const double first_rate = options_.learning_rate() * (1 - task.progress_before);
    const double fall = options_.learning_rate() * (task.progress_after - task.progress_before) /
                        std::max<size_t>(1, words_.size());
    const size_t reach = options_.window();
    // Every step writes it, so it must not share a cache line with what another thread reads.
    std::vector<float*> storage(2 * reach + 1 + 2 * kGuardPointers);
    const std::span<float*> window = std::span(storage).subspan(kGuardPointers);
    size_t start = 0;
    for (const size_t stop : document_ends_) {
      for (size_t center = start; center < stop; ++center) {
        // A random radius weighs near words more than far ones.
        const size_t radius = 1 + task.random.Below(reach);
        size_t size = 0;
        for (size_t i = center - std::min(radius, center - start);
             i < std::min(stop, center + radius + 1); ++i) {
          window[size] = inputs_.data(words_[i]);
          size += i != center;
        }
        if (size == 0) continue;
        const float* upcoming =
            inputs_.data(words_[std::min(center + reach + 2, words_.size() - 1)]);
        Step(center, window.first(size), first_rate - fall * center, upcoming, result);
      }
      start = stop;
    }
    return result;
  }

 private:
  static constexpr size_t kGuardPointers = 16;

  void Subsample(Random& random) {
    document_ends_.clear();
    size_t kept = 0;
    for (const WordId word : words_) {
      if (word == kEndOfDocument) {
        document_ends_.push_back(kept);
      } else {
        words_[kept] = word;
        kept += static_cast<uint32_t>(random.Next()) <= keep_[word];
      }
    }
    words_.resize(kept);
    document_ends_.push_back(kept);
  }

  void Step(size_t center, simd::Rows context, float rate, const float* upcoming,
            TaskResult& result) {
    if (options_.model() == v1::MODEL_SKIPGRAM) {
      result.loss += objective_->Step(center, context, rate, upcoming);
      result.terms += context.size();
      return;
    }
    // As in word2vec, each word of the window takes the whole of the mean's step.
    float* mean = hidden_.data(0);
    simd::AverageRows(context, inputs_.columns(), std::array{mean, hidden_.data(1)});
    result.loss += objective_->Step(center, {&mean, 1}, rate, upcoming);
    result.terms += 1;
    simd::AddDifference(mean, hidden_.data(1), inputs_.columns(), context);
  }

  const v1::TrainingOptions& options_;
  std::span<const uint32_t> keep_;
  Matrix& inputs_;
  std::unique_ptr<Objective> objective_;
  Matrix hidden_;
  std::vector<WordId> words_;
  std::vector<size_t> document_ends_;
};

}  // namespace

Status TrainPredictive(const Corpus& corpus, const Workshop& workshop, Space& space,
                       const Space* base) {
  const v1::TrainingOptions& options = space.record.options();
  const size_t words = corpus.vocabulary.size();
  FIRTH_RETURN_IF_ERROR(CheckMemory(
      1.0 * (words + OutputRows(options, words)) * options.dim() * sizeof(float), "training"));
  Matrix inputs(words, options.dim());
  Matrix outputs;
  Randomize(inputs, 2.0F / options.dim(), options.seed(), workshop.threads);
  const std::vector<uint32_t> keep = KeepThresholds(corpus.vocabulary, options.sample());
  const auto objective = MakeObjective(options, corpus.vocabulary.counts, outputs);
  if (base != nullptr) Inherit(*base, corpus.vocabulary.words, inputs, outputs);
  std::deque<WindowTrainer> trainers;
  for (size_t i = 0; i < workshop.threads; ++i) {
    trainers.emplace_back(options, keep, inputs, objective->ForAnotherThread());
  }

  // Blocks ignore lines, so one long line spreads over every thread.
  const uint64_t size = corpus.stream.size();
  const uint64_t block = options.objective() == v1::OBJECTIVE_SOFTMAX
                             ? 1024
                             : std::clamp<uint64_t>(corpus.tokens / 256, 1024, 16384);
  // Every rank has as many blocks as the one with the most text.
  const size_t parts =
      CeilDiv(workshop.ranks ? std::ranges::max(workshop.ranks->Gather(size)) : size, block);
  const EpochPlan plan{options.epochs(), std::max<size_t>(1, parts), options.seed(), size,
                       "tokens",         {&inputs, &outputs}};
  const auto train = [&](Task& task) {
    const auto start_of = [&](size_t part) -> uint64_t {
      return size * (static_cast<double>(part) / plan.parts);
    };
    return trainers[task.thread].Train(corpus.stream, start_of(task.part), start_of(task.part + 1),
                                       task);
  };
  FIRTH_RETURN_IF_ERROR(RunEpochs(plan, corpus, workshop, train, space.record));
  outputs.ResizeRows(options.objective() == v1::OBJECTIVE_HIERARCHICAL ? 0 : words);
  space.outputs = std::move(outputs);
  space.vectors.storage = std::move(inputs);
  return OkStatus();
}

}  // namespace firth
