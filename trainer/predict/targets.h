// The binary targets that stand in for predicting a word. Each class has
//   Prepare(words, random), once for a block;
//   Choose(i, add), which calls add(output row, +1 or -1) for each target of words[i];
//   tree_root(), the first row of its tree, if it has one.
// A copy shares the tables, and serves another thread.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/text/lexicon.h"
#include "trainer/predict/alias_table.h"
#include "trainer/predict/huffman_tree.h"

namespace firth {

// The word itself against words drawn by count^0.75 (Mikolov et al. 2013, section 2.2).
class NegativeSamples {
 public:
  NegativeSamples(std::span<const uint64_t> counts, size_t negatives)
      : noise_(std::make_shared<AliasTable>(NoiseWeights(counts))), negatives_(negatives) {}

  void Prepare(std::span<const WordId> words, Random& random) {
    words_ = words;
    drawn_.resize(words.size() * negatives_);
    noise_->Draw(random, drawn_);
  }

  void Choose(size_t i, auto add) const {
    const WordId word = words_[i];
    add(word, 1.0F);
    for (const WordId drawn : std::span(drawn_).subspan(i * negatives_, negatives_)) {
      if (drawn != word) add(drawn, -1.0F);
    }
  }

  static std::optional<size_t> tree_root() { return std::nullopt; }

 private:
  static std::vector<double> NoiseWeights(std::span<const uint64_t> counts) {
    std::vector<double> weights;
    for (const uint64_t count : counts) weights.push_back(std::pow(count, 0.75));
    return weights;
  }

  std::shared_ptr<const AliasTable> noise_;
  size_t negatives_;
  std::span<const WordId> words_;
  std::vector<WordId> drawn_;
};

// The branches on the way to the word (section 2.1).
class TreeBranches {
 public:
  TreeBranches(std::span<const uint64_t> counts, size_t root_row)
      : tree_(std::make_shared<HuffmanTree>(counts)), root_row_(root_row) {}

  void Prepare(std::span<const WordId> words, Random& /*random*/) {
    paths_.clear();
    for (const WordId word : words) paths_.push_back(tree_->PathOf(word));
  }

  void Choose(size_t i, auto add) const {
    constexpr size_t kPathsAhead = 8;
    if (i + kPathsAhead < paths_.size()) {
      __builtin_prefetch(&paths_[i + kPathsAhead].front());
      __builtin_prefetch(&paths_[i + kPathsAhead].back());
    }
    for (const HuffmanTree::Turn turn : paths_[i])
      add(root_row_ + turn.node, static_cast<float>(turn.branch) * 2 - 1);
  }

  std::optional<size_t> tree_root() const { return root_row_; }

 private:
  std::shared_ptr<const HuffmanTree> tree_;
  size_t root_row_;
  std::vector<std::span<const HuffmanTree::Turn>> paths_;
};

// Both, as the word2vec tool trains with -hs 1 beside -negative.
struct BothTargets {
  void Prepare(std::span<const WordId> words, Random& random) {
    samples.Prepare(words, random);
    branches.Prepare(words, random);
  }

  void Choose(size_t i, auto add) const {
    samples.Choose(i, add);
    branches.Choose(i, add);
  }

  std::optional<size_t> tree_root() const { return branches.tree_root(); }

  NegativeSamples samples;
  TreeBranches branches;
};

}  // namespace firth
