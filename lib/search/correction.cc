#include "lib/search/correction.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kShortestSlip = 3;
constexpr size_t kShortestDoubleSlip = 8;
constexpr size_t kShortestHalf = 3;  // In bytes, of two words that were run together.

uint64_t CountOf(const Collection& collection, std::string_view word) {
  uint64_t count = 0;
  for (size_t place = 0; place < collection.segments(); ++place) {
    const Segment& segment = collection.segment(place);
    if (const std::optional<WordId> id = segment.words.Find(word))
      count += segment.word_counts[*id];
  }
  return count;
}

class MostFrequent {
 public:
  void Offer(std::string_view words, uint64_t count) {
    if (count <= count_) return;
    best = words;
    count_ = count;
  }

  std::optional<std::string> best;

 private:
  uint64_t count_ = 0;
};

}  // namespace

std::optional<std::string> IntendedWords(const Collection& collection, std::string_view typed) {
  const size_t characters = CodePoints(typed).size();
  if (characters < kShortestSlip || std::ranges::any_of(typed, absl::ascii_isdigit))
    return std::nullopt;
  MostFrequent choice;
  for (size_t place = 0; place < collection.segments(); ++place) {
    const Segment& segment = collection.segment(place);
    if (const std::optional<WordId> word = segment.speller.OneEditFrom(typed))
      choice.Offer(segment.words[*word], CountOf(collection, segment.words[*word]));
  }
  if (choice.best) return choice.best;
  for (size_t cut = kShortestHalf; cut + kShortestHalf <= typed.size(); ++cut) {
    const std::string_view first = typed.substr(0, cut);
    const std::string_view second = typed.substr(cut);
    choice.Offer(fmt::format("{} {}", first, second),
                 std::min(CountOf(collection, first), CountOf(collection, second)));
  }
  if (choice.best || characters < kShortestDoubleSlip) return choice.best;
  for (size_t place = 0; place < collection.segments(); ++place) {
    for (const std::string& word : collection.segment(place).speller.Suggest(typed))
      choice.Offer(word, CountOf(collection, word));
  }
  return choice.best;
}

}  // namespace firth
