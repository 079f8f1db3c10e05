#pragma once

#include <cstdint>
#include <vector>

#include "lib/base/random.h"

namespace firth {

// Draws an index in proportion to its weight, with one random number and one load (Vose 1991).
class AliasTable {
 public:
  explicit AliasTable(std::vector<double> weights);

  uint32_t Draw(Random& random) const {
    const uint64_t bits = random.Next();
    const auto index = static_cast<uint32_t>(((bits >> 32) * slots_.size()) >> 32);
    const Slot slot = slots_[index];
    // A mask, because a branch here is a coin toss that waits for a cache miss.
    const uint32_t keep = 0U - static_cast<uint32_t>(static_cast<uint32_t>(bits) < slot.keep_below);
    return (index & keep) | (slot.alias & ~keep);
  }

 private:
  struct Slot {
    uint32_t keep_below;
    uint32_t alias;
  };

  std::vector<Slot> slots_;
};

}  // namespace firth
