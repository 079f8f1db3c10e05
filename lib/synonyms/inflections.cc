#include "lib/synonyms/inflections.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace firth {
namespace {

using WordPairs = std::vector<std::pair<WordId, WordId>>;

// The forms of a word stand close together in alphabetical order.
absl::flat_hash_map<Endings, WordPairs> PairsByEndings(const Lexicon& words) {
  constexpr size_t kReach = 24;
  std::vector<WordId> sorted(FrequentWords(words.size()));
  std::iota(sorted.begin(), sorted.end(), 0);
  std::erase_if(sorted, [&](WordId word) { return IsNumber(words[word]); });
  std::ranges::sort(sorted, {}, [&](WordId word) { return words[word]; });
  absl::flat_hash_map<Endings, WordPairs> pairs;
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = i + 1; j < std::min(sorted.size(), i + kReach); ++j) {
      if (const std::optional<Endings> endings = EndingsOf(words[sorted[i]], words[sorted[j]]))
        pairs[*endings].emplace_back(sorted[i], sorted[j]);
    }
  }
  return pairs;
}

double MeanCosine(const Scorer& scorer, const WordPairs& pairs) {
  const std::vector<WordId> sample = EvenSample(pairs.size(), 128);
  double sum = 0;
  for (const WordId i : sample)
    sum += scorer.Score(scorer.Row(pairs[i].first), pairs[i].second, v1::METRIC_COSINE);
  return sum / sample.size();
}

}  // namespace

Inflections::Inflections(const Lexicon& words, const Scorer& scorer, const ChanceCosines& chance) {
  // Against the best change. With these, WordNet rejects under 1% of the near pairs of English
  // words that pass, in the default model, skip-gram and LSA alike.
  constexpr double kLeastSupport = 0.02;
  constexpr double kLeastCloseness = 0.72;
  constexpr size_t kFewestPairs = 3;
  struct Change {
    Endings endings;
    double closeness;  // The pairs' mean cosine, above chance.
    double support;    // That, times their number.
  };
  const auto pairs_by_endings = PairsByEndings(words);
  size_t most_pairs = 0;
  for (const auto& [endings, pairs] : pairs_by_endings)
    most_pairs = std::max(most_pairs, pairs.size());
  std::vector<Change> changes;
  for (const auto& [endings, pairs] : pairs_by_endings) {
    if (pairs.size() < kFewestPairs || pairs.size() < kLeastSupport * most_pairs) continue;
    const double closeness = MeanCosine(scorer, pairs) - chance.median();
    if (closeness > 0) changes.push_back({endings, closeness, closeness * pairs.size()});
  }
  if (changes.empty()) return;
  const Change best = std::ranges::max(
      changes, {}, [](const Change& change) { return std::pair(change.support, change.endings); });
  for (const Change& change : changes) {
    if (change.support >= kLeastSupport * best.support &&
        change.closeness >= kLeastCloseness * best.closeness)
      changes_.insert(change.endings);
  }
}

bool Inflections::Relate(std::string_view a, std::string_view b) const {
  const std::optional<Endings> endings = EndingsOf(a, b);
  return endings && changes_.contains(*endings);
}

}  // namespace firth
