#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "lib/text/lexicon.h"

namespace firth {

// Finds the words that a mistyped one may have meant. Thread-safe.
class Speller {
 public:
  explicit Speller(const Lexicon& words) : words_(words) {}

  // Up to five of the first million words that, case aside, are within two edits (one, for a short
  // word). The closest come first, and among equals the most frequent.
  std::vector<std::string> Suggest(std::string_view word) const;

 private:
  const Lexicon& words_;
  mutable std::once_flag signed_;
  mutable std::vector<uint64_t> signatures_;
};

}  // namespace firth
