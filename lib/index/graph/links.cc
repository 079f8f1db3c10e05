#include "lib/index/graph/links.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "lib/base/parallel.h"

namespace firth {
namespace {

using Ranks = std::array<uint8_t, kLinkCandidates>;

// The ranks of a slot's candidates, from the one with the fewest detours on. A detour is two steps
// that both rank better than the direct one. `places` has a zero for each slot, and is left so.
Ranks RanksByDetours(std::span<const uint32_t> nearest, size_t slot, std::span<uint8_t> places) {
  const auto candidates_of = [&](size_t from) {
    return nearest.subspan(from * kLinkCandidates, kLinkCandidates);
  };
  const std::span<const uint32_t> own = candidates_of(slot);
  for (size_t rank = 0; rank < own.size(); ++rank) places[own[rank]] = rank + 1;
  std::array<int, kLinkCandidates + 1> detours{};
  for (size_t first = 0; first < own.size(); ++first) {
    for (size_t second = 0; const uint32_t end : candidates_of(own[first])) {
      if (places[end] > std::max(first, second++) + 1) ++detours[places[end]];
    }
  }
  for (const uint32_t candidate : own) places[candidate] = 0;
  Ranks ranks;
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, {}, [&](uint8_t rank) { return detours[rank + 1] * 256 + rank; });
  return ranks;
}

}  // namespace

void ChooseLinks(std::span<const uint32_t> nearest, size_t threads, std::span<uint32_t> links) {
  constexpr size_t kAlwaysLinked = 12;
  constexpr size_t kLinkedBack = 24;
  const size_t slots = nearest.size() / kLinkCandidates;
  std::vector<Ranks> ranks(slots);
  ParallelFor(threads, slots, CeilDiv(slots, 4 * threads), [&](size_t begin, size_t end) {
    std::vector<uint8_t> places(slots);
    for (size_t slot = begin; slot < end; ++slot)
      ranks[slot] = RanksByDetours(nearest, slot, places);
  });
  const auto choice = [&](size_t slot, size_t i) {
    return nearest[slot * kLinkCandidates + ranks[slot][i]];
  };
  std::vector<uint8_t> counts(slots);
  const auto link = [&](size_t from, uint32_t to) {
    if (from == to || counts[from] == kLinks) return;
    const std::span<uint32_t> own = links.subspan(from * kLinks, counts[from]);
    if (std::ranges::find(own, to) == own.end()) links[from * kLinks + counts[from]++] = to;
  };
  for (size_t slot = 0; slot < slots; ++slot) {
    for (size_t i = 0; i < kAlwaysLinked; ++i) link(slot, choice(slot, i));
  }
  for (size_t i = 0; i < kLinkedBack; ++i) {
    for (size_t slot = 0; slot < slots; ++slot) link(choice(slot, i), slot);
  }
  for (size_t slot = 0; slot < slots; ++slot) {
    for (size_t i = kAlwaysLinked; i < kLinkCandidates; ++i) link(slot, choice(slot, i));
    std::ranges::fill(links.subspan(slot * kLinks, kLinks).subspan(counts[slot]), slot);
  }
}

}  // namespace firth
