#include "trainer/predict/huffman_tree.h"

#include <algorithm>

namespace firth {

// Words and inner nodes each come in order of weight, so two queues stand in for a heap.
HuffmanTree::HuffmanTree(std::span<const uint64_t> counts) {
  // 2 * parent + branch, for the words and then the inner nodes in order of creation, less the
  // root.
  std::vector<uint32_t> links(2 * counts.size() - 2);
  std::vector<uint64_t> weights(counts.begin(), counts.end());
  // Counts of zero would make a chain as long as the vocabulary.
  for (uint64_t& weight : weights) weight = std::max<uint64_t>(1, weight);
  size_t words_left = counts.size();
  size_t next_inner = counts.size();
  while (weights.size() <= links.size()) {
    uint64_t sum = 0;
    for (const uint32_t branch : {0, 1}) {
      const bool take_word = words_left > 0 && (next_inner == weights.size() ||
                                                weights[words_left - 1] <= weights[next_inner]);
      const size_t child = take_word ? --words_left : next_inner++;
      links[child] = 2 * weights.size() + branch;
      sum += weights[child];
    }
    weights.push_back(sum);
  }
  for (size_t word = 0; word < counts.size(); ++word) {
    for (size_t node = word; node < links.size(); node = links[node] / 2)
      turns_.push_back({static_cast<uint32_t>(links.size() - links[node] / 2), links[node] % 2});
    starts_.push_back(turns_.size());
  }
}

}  // namespace firth
