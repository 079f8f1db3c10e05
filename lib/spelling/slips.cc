#include "lib/spelling/slips.h"

#include <algorithm>
#include <map>

#include "lib/text/utf8.h"

namespace firth {
namespace {

std::vector<std::string_view> CharactersOf(std::string_view word) {
  std::vector<std::string_view> characters;
  for (size_t start = 0, end = 1; start < word.size(); start = end++) {
    while (end < word.size() && IsContinuationByte(word[end])) ++end;
    characters.push_back(word.substr(start, end - start));
  }
  return characters;
}

}  // namespace

Slips::Slips(const Lexicon& words) : words_(words) {
  constexpr size_t kSampledWords = 2000;
  constexpr size_t kLetters = 40;
  std::map<std::string_view, size_t> uses;
  for (WordId word = 0; word < std::min(kSampledWords, words.size()); ++word) {
    for (const std::string_view character : CharactersOf(words[word])) {
      if (uses[character]++ == 0) alphabet_.push_back(character);
    }
  }
  std::ranges::stable_sort(alphabet_, std::greater(), [&](auto letter) { return uses[letter]; });
  alphabet_.resize(std::min(alphabet_.size(), kLetters));
}

std::optional<WordId> Slips::Intended(std::string_view typed) const {
  constexpr size_t kFewestCharacters = 5;
  constexpr size_t kMostCharacters = 30;
  const std::vector<std::string_view> characters = CharactersOf(typed);
  if (characters.size() < kFewestCharacters || characters.size() > kMostCharacters)
    return std::nullopt;
  std::optional<WordId> first;
  std::string spelling;
  const auto replace = [&](size_t at, size_t bytes, std::string_view replacement) {
    const std::optional<WordId> word =
        words_.Find(spelling.assign(typed).replace(at, bytes, replacement));
    if (word && (!first || word < first)) first = word;
  };
  size_t at = 0;
  std::string_view previous;
  for (const std::string_view character : characters) {
    replace(at, character.size(), "");
    replace(at - previous.size(), previous.size() + character.size(),
            std::string(character).append(previous));
    for (const std::string_view letter : alphabet_) {
      replace(at, 0, letter);
      replace(at, character.size(), letter);
    }
    at += character.size();
    previous = character;
  }
  for (const std::string_view letter : alphabet_) replace(at, 0, letter);
  return first;
}

}  // namespace firth
