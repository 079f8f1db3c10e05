#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/text/lexicon.h"

namespace firth {

// The pairs of tokens that each pass over a corpus joined with '_', from left to right.
struct Phrases {
  static constexpr uint32_t kMostPasses = 4;

  // Passes are added in order, from 1.
  void Add(uint32_t pass, std::string_view first, std::string_view second);

  // Joins tokens as the corpus's were. A phrase that ended up outside `vocabulary` stays apart.
  std::vector<std::string> Join(std::vector<std::string> tokens, const Lexicon& vocabulary) const;

  Lexicon rules;  // "PASS FIRST SECOND"
};

}  // namespace firth
