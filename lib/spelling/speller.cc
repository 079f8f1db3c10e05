#include "lib/spelling/speller.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kSpelledWords = 1'000'000;
constexpr int kLengthShift = 56;

// The length, above a bit for each character. An edit adds at most one bit and removes at most one,
// so nearly every word is ruled out without being read.
uint64_t SignatureOf(const std::u32string& points) {
  uint64_t signature = uint64_t{std::min<size_t>(points.size(), 255)} << kLengthShift;
  for (const char32_t point : points) signature |= uint64_t{1} << (point % kLengthShift);
  return signature;
}

bool CouldBeClose(uint64_t a, uint64_t b) {
  const auto beyond_two = [](uint64_t bits) {
    bits <<= 64 - kLengthShift;
    bits &= bits - 1;
    return bits & (bits - 1);
  };
  return (beyond_two(a & ~b) | beyond_two(b & ~a)) == 0 &&
         (a >> kLengthShift) - (b >> kLengthShift) + 2 <= 4;
}

// Insertions, deletions, substitutions and swaps of neighbours (optimal string alignment).
size_t EditDistance(const std::u32string& a, const std::u32string& b) {
  std::vector<size_t> cells(3 * (b.size() + 1));
  const auto row = [&](size_t i) { return &cells[i % 3 * (b.size() + 1)]; };
  std::iota(row(0), row(0) + b.size() + 1, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row(i)[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      size_t best = std::min(
          {row(i - 1)[j] + 1, row(i)[j - 1] + 1, row(i - 1)[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = std::min(best, row(i - 2)[j - 2] + 1);
      row(i)[j] = best;
    }
  }
  return row(a.size())[b.size()];
}

std::vector<std::string_view> CharactersOf(std::string_view word) {
  std::vector<std::string_view> characters;
  for (size_t start = 0, end = 1; start < word.size(); start = end++) {
    while (end < word.size() && IsContinuationByte(word[end])) ++end;
    characters.push_back(word.substr(start, end - start));
  }
  return characters;
}

// The commonest characters of the first words.
std::vector<std::string_view> AlphabetOf(const Lexicon& words) {
  std::vector<std::string_view> alphabet;
  constexpr size_t kSampledWords = 2000;
  constexpr size_t kLetters = 40;
  std::map<std::string_view, size_t> uses;
  for (WordId word = 0; word < std::min(kSampledWords, words.size()); ++word) {
    for (const std::string_view character : CharactersOf(words[word])) {
      if (uses[character]++ == 0) alphabet.push_back(character);
    }
  }
  std::ranges::stable_sort(alphabet, std::greater(), [&](auto letter) { return uses[letter]; });
  alphabet.resize(std::min(alphabet.size(), kLetters));
  return alphabet;
}

}  // namespace

std::vector<std::string> Speller::Suggest(std::string_view word) const {
  constexpr size_t kSuggestions = 5;
  constexpr size_t kMostCompared = 3000;
  constexpr size_t kLongestWord = 64;
  const auto folded = [](std::string_view text) { return CodePoints(Normalize(text)); };
  const std::u32string typed = folded(word);
  if (typed.empty() || typed.size() > kLongestWord) return {};
  std::call_once(signatures_made_, [&] {
    for (WordId id = 0; id < std::min(words_.size(), kSpelledWords); ++id)
      signatures_.push_back(SignatureOf(folded(words_[id])));
  });
  const uint64_t signature = SignatureOf(typed);
  std::vector<std::pair<size_t, WordId>> close;
  for (size_t id = 0, compared = 0; id < signatures_.size() && compared < kMostCompared; ++id) {
    if (!CouldBeClose(signature, signatures_[id])) continue;
    ++compared;
    const size_t distance = EditDistance(typed, folded(words_[id]));
    if (distance <= (typed.size() <= 4 ? 1U : 2U)) close.emplace_back(distance, id);
  }
  std::ranges::sort(close);
  close.resize(std::min(close.size(), kSuggestions));
  std::vector<std::string> suggestions;
  suggestions.reserve(close.size());
  for (const auto& [distance, id] : close) suggestions.emplace_back(words_[id]);
  return suggestions;
}

std::optional<WordId> Speller::Intended(std::string_view typed) const {
  constexpr size_t kFewestCharacters = 5;
  return CharactersOf(typed).size() < kFewestCharacters ? std::nullopt : OneEditFrom(typed);
}

std::optional<WordId> Speller::OneEditFrom(std::string_view typed) const {
  constexpr size_t kMostCharacters = 30;
  const std::vector<std::string_view> characters = CharactersOf(typed);
  if (characters.size() > kMostCharacters) return std::nullopt;
  std::call_once(alphabet_made_, [&] { alphabet_ = AlphabetOf(words_); });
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
