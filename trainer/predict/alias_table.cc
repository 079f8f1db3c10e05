#include "trainer/predict/alias_table.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace firth {

AliasTable::AliasTable(std::vector<double> weights) : slots_(weights.size()) {
  const double scale = weights.size() / std::reduce(weights.begin(), weights.end());
  std::vector<uint32_t> light;
  std::vector<uint32_t> heavy;
  for (uint32_t i = 0; i < weights.size(); ++i) {
    slots_[i] = {0, i};
    weights[i] *= scale;
    (weights[i] < 1 ? light : heavy).push_back(i);
  }
  while (!light.empty() && !heavy.empty()) {
    const uint32_t small = light.back();
    const uint32_t large = heavy.back();
    light.pop_back();
    slots_[small] = {static_cast<uint32_t>(std::max(0.0, weights[small]) * 0x1p32), large};
    weights[large] -= 1 - weights[small];
    if (weights[large] < 1) {
      heavy.pop_back();
      light.push_back(large);
    }
  }
}

void AliasTable::Draw(Random& random, std::span<uint32_t> drawn) const {
  // A batch's slots are all asked for before any is read, so that their cache misses overlap.
  std::array<uint32_t, 128> tosses;
  for (size_t first = 0; first < drawn.size(); first += tosses.size()) {
    const std::span<uint32_t> batch =
        drawn.subspan(first, std::min(tosses.size(), drawn.size() - first));
    for (size_t i = 0; i < batch.size(); ++i) {
      const uint64_t bits = random.Next();
      batch[i] = ((bits >> 32) * slots_.size()) >> 32;
      tosses[i] = bits;
      __builtin_prefetch(&slots_[batch[i]]);
    }
    for (size_t i = 0; i < batch.size(); ++i) {
      const Slot slot = slots_[batch[i]];
      // A mask, because a branch here is a coin toss.
      const uint32_t keep = 0U - static_cast<uint32_t>(tosses[i] < slot.keep_below);
      batch[i] = (batch[i] & keep) | (slot.alias & ~keep);
    }
  }
}

}  // namespace firth
