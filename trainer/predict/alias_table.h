#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/random.h"

namespace firth {

// Draws indexes in proportion to their weights, with one random number and one load each (Vose
// 1991).
class AliasTable {
 public:
  explicit AliasTable(std::vector<double> weights);

  void Draw(Random& random, std::span<uint32_t> drawn) const;

 private:
  struct Slot {
    uint32_t keep_below;
    uint32_t alias;
  };

  std::vector<Slot> slots_;
};

}  // namespace firth
