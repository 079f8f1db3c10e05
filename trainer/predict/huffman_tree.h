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

  struct Turn {
    uint32_t node : 31;
    uint32_t branch : 1;
  };

  // From the word up to the root.
  std::span<const Turn> PathOf(uint32_t word) const {
    return std::span(turns_).subspan(starts_[word], starts_[word + 1] - starts_[word]);
  }

 private:
  std::vector<uint64_t> starts_ = {0};
  std::vector<Turn> turns_;
};

}  // namespace firth
