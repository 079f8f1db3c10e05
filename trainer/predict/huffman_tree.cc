#include "trainer/predict/huffman_tree.h"

#include <algorithm>

namespace firth {

// Words and inner nodes each come in order of weight, so two queues stand in for a heap.
HuffmanTree::HuffmanTree(std::span<const uint64_t> counts) : links_(2 * counts.size() - 2) {
  std::vector<uint64_t> weights(counts.begin(), counts.end());
  // Counts of zero would make a chain as long as the vocabulary.
  for (uint64_t& weight : weights) weight = std::max<uint64_t>(1, weight);
  size_t words_left = counts.size();
  size_t next_inner = counts.size();
  while (weights.size() <= links_.size()) {
    uint64_t sum = 0;
    for (const uint32_t branch : {0, 1}) {
      const bool take_word = words_left > 0 && (next_inner == weights.size() ||
                                                weights[words_left - 1] <= weights[next_inner]);
      const size_t child = take_word ? --words_left : next_inner++;
      links_[child] = 2 * weights.size() + branch;
      sum += weights[child];
    }
    weights.push_back(sum);
  }
}

}  // namespace firth
