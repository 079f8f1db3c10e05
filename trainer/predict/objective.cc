#include "trainer/predict/objective.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "lib/simd/vector_ops.h"
#include "trainer/predict/alias_table.h"
#include "trainer/predict/huffman_tree.h"

namespace firth {
namespace {

// The word itself against words drawn by count^0.75 (Mikolov et al. 2013, section 2.2).
class NegativeSamples {
 public:
  NegativeSamples(std::span<const uint64_t> counts, uint32_t negatives)
      : noise_(NoiseWeights(counts)), negatives_(negatives) {}

  template <typename Add>
  void Choose(WordId word, Random& random, Add add) const {
    add(word, 1.0F);
    for (uint32_t i = 0; i < negatives_; ++i) {
      if (const WordId drawn = noise_.Draw(random); drawn != word) add(drawn, -1.0F);
    }
  }

 private:
  static std::vector<double> NoiseWeights(std::span<const uint64_t> counts) {
    std::vector<double> weights;
    for (const uint64_t count : counts) weights.push_back(std::pow(count, 0.75));
    return weights;
  }

  AliasTable noise_;
  uint32_t negatives_;
};

// The branches on the way to the word (section 2.1).
class TreeBranches {
 public:
  explicit TreeBranches(std::span<const uint64_t> counts) : tree_(counts) {}

  template <typename Add>
  void Choose(WordId word, Random& /*random*/, Add add) const {
    tree_.ForEachBranch(word, add);
  }

 private:
  HuffmanTree tree_;
};

// Both, as the word2vec tool trains with -hs 1 beside -negative. The tree's rows come second.
struct BothQuestions {
  template <typename Add>
  void Choose(WordId word, Random& random, Add add) const {
    samples.Choose(word, random, add);
    branches.Choose(word, random, [&](size_t node, float sign) { add(words + node, sign); });
  }

  NegativeSamples samples;
  TreeBranches branches;
  size_t words;
};

// A sum of yes-or-no questions, which `Questions` chooses. They are chosen ahead of the steps, so
// that their rows can be on their way from memory.
template <typename Questions>
class LogisticObjective final : public Objective {
 public:
  LogisticObjective(Questions questions, Matrix& outputs)
      : questions_(std::make_shared<const Questions>(std::move(questions))), outputs_(outputs) {}

  std::unique_ptr<Objective> ForAnotherThread() const override {
    return std::make_unique<LogisticObjective>(*this);
  }

  void Prepare(std::span<const WordId> words, Random& random) override {
    // Locals and plain stores let the draws' cache misses overlap.
    Random own = random;
    const Questions& questions = *questions_;
    starts_.resize(words.size() + 1 + kStepsAhead);
    size_t used = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      if (rows_.size() < used + kMostQuestions) {
        rows_.resize(2 * (used + kMostQuestions));
        signs_.resize(rows_.size());
      }
      starts_[i] = used;
      questions.Choose(words[i], own,
                       [&, rows = rows_.data(), signs = signs_.data(), first = outputs_.data(),
                        stride = outputs_.stride()](size_t row, float sign) {
                         rows[used] = first + row * stride;
                         signs[used++] = sign;
                       });
    }
    std::fill(starts_.begin() + words.size(), starts_.end(), used);
    random = own;
  }

  float Step(size_t position, simd::Rows inputs, float rate, const float* upcoming) override {
    const simd::Rows outputs = RowsAt(position);
    const simd::Rows later = RowsAt(position + kStepsAhead);
    std::array<const float*, 16> fetch;
    const size_t fetched = std::min(later.size(), fetch.size() - 1);
    for (size_t i = 0; i < fetched; ++i) fetch[i] = later[i];
    fetch[fetched] = upcoming;
    const size_t needed = simd::LogisticScratchFloats(inputs.size(), outputs.size());
    if (scratch_.size() < needed) scratch_.resize(needed);
    return simd::TakeStep({inputs, outputs, &signs_[starts_[position]],
                           std::span(fetch).first(fetched + 1), outputs_.columns(), rate,
                           scratch_.data()});
  }

 private:
  static constexpr size_t kStepsAhead = 2;
  // A word and its negatives, and the deepest tree that 64-bit counts can make.
  static constexpr size_t kMostQuestions = 1 + kMostNegatives + 128;

  simd::Rows RowsAt(size_t position) const {
    return {rows_.data() + starts_[position], rows_.data() + starts_[position + 1]};
  }

  std::shared_ptr<const Questions> questions_;
  Matrix& outputs_;
  std::vector<float*> rows_;
  std::vector<float> signs_;
  std::vector<uint32_t> starts_;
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
                                         std::span<const uint64_t> counts, Matrix& outputs) {
  outputs = Matrix(OutputRows(options, counts.size()), options.dim());
  switch (options.objective()) {
    case v1::OBJECTIVE_COMBINED:
      return std::make_unique<LogisticObjective<BothQuestions>>(
          BothQuestions{{counts, options.negative()}, TreeBranches(counts), counts.size()},
          outputs);
    case v1::OBJECTIVE_HIERARCHICAL:
      return std::make_unique<LogisticObjective<TreeBranches>>(TreeBranches(counts), outputs);
    case v1::OBJECTIVE_SOFTMAX:
      return std::make_unique<FullSoftmax>(outputs);
    default:
      return std::make_unique<LogisticObjective<NegativeSamples>>(
          NegativeSamples(counts, options.negative()), outputs);
  }
}

}  // namespace firth
