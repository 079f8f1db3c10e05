#include "trainer/predict/objective.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "lib/simd/vector_ops.h"
#include "trainer/predict/private_rows.h"
#include "trainer/predict/targets.h"

namespace firth {
namespace {

// A sum of binary targets, which `Targets` chooses. They are chosen ahead of the steps, so
// that their rows can be on their way from memory.
template <typename Targets>
class LogisticObjective final : public Objective {
 public:
  LogisticObjective(Targets targets, size_t threads, Matrix& outputs)
      : targets_(std::move(targets)),
        threads_(threads),
        outputs_(outputs),
        root_(targets_.tree_root().value_or(outputs.rows())),
        top_nodes_(threads > 1 ? std::min(kTopNodes, outputs.rows() - root_) : 0),
        private_(top_nodes_.size(), outputs.columns()) {}

  std::unique_ptr<Objective> ForAnotherThread() const override {
    return std::make_unique<LogisticObjective>(targets_, threads_, outputs_);
  }

  void Prepare(std::span<const WordId> words, Random& random) override {
    targets_.Prepare(words, random);
    CopyTopNodes(words.size());
    steps_.assign(words.size() + 1 + kStepsAhead, {});
    uint32_t used = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      if (rows_.size() < used + kMostTargets) {
        rows_.resize(2 * (used + kMostTargets));
        signs_.resize(rows_.size());
      }
      const uint32_t first = used;
      uint32_t shared = 0;
      targets_.Choose(i, [&, rows = rows_.data(), signs = signs_.data(), root = root_,
                          top_nodes = std::span(top_nodes_), start = outputs_.data(),
                          stride = outputs_.stride()](size_t row, float sign) {
        const bool own = row - root < top_nodes.size();
        rows[used] = own ? top_nodes[row - root] : start + row * stride;
        signs[used++] = sign;
        shared += !own;
      });
      steps_[i] = {first, used - first, shared};
    }
  }

  void Finish() override { private_.WriteBack(); }

  float Step(size_t position, simd::Rows inputs, float rate, const float* upcoming) override {
    const StepRows now = steps_[position];
    const StepRows later = steps_[position + kStepsAhead];
    const simd::Rows outputs(&rows_[now.first], now.count);
    std::array<const float*, 16> fetch;
    const size_t fetched = std::min<size_t>(later.shared, fetch.size() - 1);
    for (size_t i = 0; i < fetched; ++i) fetch[i] = rows_[later.first + i];
    fetch[fetched] = upcoming;
    const size_t needed = simd::LogisticScratchFloats(inputs.size(), outputs.size());
    if (scratch_.size() < needed) scratch_.resize(needed);
    return simd::TakeStep({inputs, outputs, &signs_[now.first], std::span(fetch).first(fetched + 1),
                           outputs_.columns(), rate, scratch_.data()});
  }

 private:
  static constexpr size_t kStepsAhead = 2;
  // A word and its negatives, and the deepest tree that 64-bit counts can make.
  static constexpr size_t kMostTargets = 1 + kMostNegatives + 128;

  // The top of a tree, which is on so many paths that threads would fight over its cache lines.
  static constexpr size_t kTopNodes = 512;

  struct StepRows {
    uint32_t first;
    uint32_t count;
    uint32_t shared;  // These come before the top nodes.
  };

  // Node n is on about one path in n + 1. A copy that takes many steps settles where the other
  // threads' do, so their changes must be averaged; after few, they add up.
  void CopyTopNodes(size_t steps) {
    constexpr double kStepsToSettle = 64;
    for (size_t node = 0; node < top_nodes_.size(); ++node) {
      const double uses = steps / (node + 1.0);
      private_.Include(outputs_.data(root_ + node),
                       (uses + kStepsToSettle) / (threads_ * uses + kStepsToSettle));
      top_nodes_[node] = private_.AddCopy();
    }
    private_.Fill();
  }

  Targets targets_;
  size_t threads_;
  Matrix& outputs_;
  size_t root_;
  std::vector<float*> top_nodes_;
  PrivateRows private_;
  std::vector<float*> rows_;
  std::vector<float> signs_;
  std::vector<StepRows> steps_;
  std::vector<float> scratch_;
};

// -log softmax(outputs . input)[word], eq. 2. A step costs a pass over the whole vocabulary.
class FullSoftmax final : public Objective {
 public:
  explicit FullSoftmax(Matrix& outputs) : outputs_(outputs), scores_(outputs.rows()) {
    for (size_t row = 0; row < outputs.rows(); ++row) rows_.push_back(outputs.data(row));
  }

  std::unique_ptr<Objective> ForAnotherThread() const override {
    return std::make_unique<FullSoftmax>(*this);
  }

  void Prepare(std::span<const WordId> words, Random& /*random*/) override { words_ = words; }

  float Step(size_t position, simd::Rows inputs, float rate, const float* /*upcoming*/) override {
    float loss = 0;
    for (float* input : inputs)
      loss += Predict(words_[position], {input, outputs_.columns()}, rate);
    return loss;
  }

 private:
  float Predict(WordId word, std::span<float> input, float rate) {
    before_.assign(input.begin(), input.end());
    simd::DotProducts(std::array{input.data()}, rows_, input.size(), scores_.data());
    const float highest = std::ranges::max(scores_);
    const float own = scores_[word] - highest;
    double total = 0;
    for (float& score : scores_) total += score = std::exp(std::max(score - highest, -40.0F));
    for (size_t row = 0; row < scores_.size(); ++row) {
      const float coefficient = rate * ((row == word) - scores_[row] / total);
      simd::AddScaled(coefficient, outputs_[row], input);
      simd::AddScaled(coefficient, before_, outputs_[row]);
    }
    return std::log(total) - own;
  }

  Matrix& outputs_;
  std::vector<const float*> rows_;
  std::vector<float> scores_;
  std::vector<float> before_;
  std::span<const WordId> words_;
};

}  // namespace

std::unique_ptr<Objective> MakeObjective(const v1::TrainingOptions& options,
                                         std::span<const uint64_t> counts, size_t threads,
                                         Matrix& outputs) {
  const auto logistic = [&]<typename Targets>(Targets targets) {
    return std::make_unique<LogisticObjective<Targets>>(std::move(targets), threads, outputs);
  };
  outputs = Matrix(OutputRows(options, counts.size()), options.dim());
  switch (options.objective()) {
    case v1::OBJECTIVE_COMBINED:
      return logistic(BothTargets{{counts, options.negative()}, {counts, counts.size()}});
    case v1::OBJECTIVE_HIERARCHICAL:
      return logistic(TreeBranches(counts, 0));
    case v1::OBJECTIVE_SOFTMAX:
      return std::make_unique<FullSoftmax>(outputs);
    default:
      return logistic(NegativeSamples(counts, options.negative()));
  }
}

}  // namespace firth
