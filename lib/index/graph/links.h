#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace firth {

constexpr size_t kLinks = 32;           // For each slot of a graph: two cache lines.
constexpr size_t kLinkCandidates = 40;  // The nearest slots that they are chosen from.

// Chooses links as CAGRA does (Ootomo et al. 2024): near slots that no short detour reaches, and
// then links back. `nearest` has each slot's candidates, best first. A slot pads both lists with
// itself.
void ChooseLinks(std::span<const uint32_t> nearest, size_t threads, std::span<uint32_t> links);

}  // namespace firth
