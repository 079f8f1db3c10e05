#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace firth {

// A binary tree in which frequent words have short paths. Its inner nodes are numbered from the
// root down, so that like words, the most used come first.
class HuffmanTree {
 public:
  // `counts` has at least two entries and does not rise.
  explicit HuffmanTree(std::span<const uint64_t> counts);

  // Calls visit(inner node, +1 or -1 for the branch taken) from the word up to the root.
  template <typename Visit>
  void ForEachBranch(uint32_t word, Visit visit) const {
    for (size_t node = word; node < links_.size(); node = links_[node] / 2) {
      visit(links_.size() - links_[node] / 2, static_cast<float>(links_[node] % 2) * 2 - 1);
    }
  }

 private:
  // 2 * parent + branch, for the words and then the inner nodes in order of creation, less the
  // root.
  std::vector<uint32_t> links_;
};

}  // namespace firth
