#include "trainer/predict/alias_table.h"

#include <algorithm>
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

}  // namespace firth
