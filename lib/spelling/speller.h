#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/text/lexicon.h"

namespace firth {

// Finds the words that a mistyped one may have meant. An edit is a character missing, added or
// wrong, or two swapped. It builds what it needs at the first use. Thread-safe.
class Speller {
 public:
  explicit Speller(const Lexicon& words) : words_(words) {}

  // Up to five of the first million words that, case aside, are within two edits (one, for a short
  // word). The closest come first, and among equals the most frequent.
  std::vector<std::string> Suggest(std::string_view word) const;

  // The most frequent word that is one edit away. It looks up each possible spelling, so its time
  // does not grow with the lexicon.
  std::optional<WordId> OneEditFrom(std::string_view typed) const;
  // The same where nothing else can confirm it. A short word has too many for any to be likely,
  // and so gets none.
  std::optional<WordId> Intended(std::string_view typed) const;

 private:
  const Lexicon& words_;
  mutable std::once_flag signatures_made_;
  mutable std::vector<uint64_t> signatures_;
  mutable std::once_flag alphabet_made_;
  mutable std::vector<std::string_view> alphabet_;
};

}  // namespace firth
