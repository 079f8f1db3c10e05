#include "lib/synonyms/function_words.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/simd/vector_ops.h"
#include "lib/synonyms/word_sample.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// Each of the first words' share of the corpus. Without counts it follows from Zipf's law.
std::vector<double> CorpusShares(const Vocabulary& vocabulary, size_t words) {
  const double total = vocabulary.total();
  std::vector<double> shares(words);
  for (size_t word = 0; word < words; ++word) {
    shares[word] = total > 0 ? vocabulary.counts[word] / total
                             : 1 / ((word + 1) * (std::log(vocabulary.size()) + 0.58));
  }
  return shares;
}

// Each word's cosine with the sum of the first `leaders` other words, weighted by their shares. All
// are seen from the centre of the vocabulary, since in many models no two words are far apart.
std::vector<double> CosinesWithLeaders(const Scorer& scorer, std::span<const double> shares,
                                       size_t leaders) {
  const auto unit = [&](WordId word) {
    std::vector<float> vector = scorer.vectors().Row(word);
    simd::ScaleToUnitLength(vector);
    return vector;
  };
  std::vector<float> center(scorer.dimension());
  const std::vector<WordId> sample = EvenSample(FrequentWords(scorer.rows()), 1024);
  for (const WordId word : sample) simd::AddScaled(1.0F / sample.size(), unit(word), center);
  const auto direction = [&](WordId word) {
    std::vector<float> vector = unit(word);
    simd::AddScaled(-1, center, vector);
    simd::ScaleToUnitLength(vector);
    return vector;
  };
  std::vector<float> sum(scorer.dimension());
  for (WordId word = 0; word < leaders; ++word) simd::AddScaled(shares[word], direction(word), sum);
  const double square = simd::Dot(sum, sum);
  std::vector<double> cosines(shares.size());
  for (WordId word = 0; word < shares.size(); ++word) {
    const double own = word < leaders ? shares[word] : 0;
    const double dot = simd::Dot(direction(word), sum);
    cosines[word] = (dot - own) / std::sqrt(std::max(1e-12, square - 2 * own * dot + own * own));
  }
  return cosines;
}

// The mean of a word's usage cosines with the first `leaders` other words, weighted likewise.
double UsageWithLeaders(const UsageSketches& usage, WordId word, std::span<const double> leaders) {
  double sum = 0;
  for (WordId leader = 0; leader < leaders.size(); ++leader)
    sum += leader == word ? 0 : leaders[leader] * usage.Cosine(word, leader).value_or(0);
  return sum / std::reduce(leaders.begin(), leaders.end(), 1e-30);
}

// The logarithm of each word's length, less the mean of those, so that the script does not matter.
std::vector<double> RelativeLengths(const Lexicon& lexicon, size_t words) {
  std::vector<double> lengths(words);
  for (WordId word = 0; word < words; ++word)
    lengths[word] = std::log(std::max<size_t>(1, CodePoints(lexicon[word]).size()));
  const double mean = std::reduce(lengths.begin(), lengths.end()) / words;
  for (double& length : lengths) length -= mean;
  return lengths;
}

}  // namespace

FunctionWords::FunctionWords(const Vocabulary& vocabulary, const Scorer& scorer,
                             const UsageSketches& usage) {
  const size_t words = std::min<size_t>(vocabulary.size(), 1500);
  const std::vector<double> shares = CorpusShares(vocabulary, words);
  const auto leaders = std::span(shares).first(std::min<size_t>(100, vocabulary.size() / 10));
  if (leaders.size() < 2) return;
  const std::vector<double> cosines = CosinesWithLeaders(scorer, shares, leaders.size());
  // The leaders' own mean cosine sets the scale: 0.4 in the default model, 0.9 in LSA. It is near 0
  // in a list of product names, whose commonest words are not function words.
  const double scale =
      std::max(0.3, std::inner_product(leaders.begin(), leaders.end(), cosines.begin(), 0.0) /
                        std::reduce(leaders.begin(), leaders.end(), 1e-30));
  const std::vector<double> lengths = RelativeLengths(vocabulary.words, words);
  // Both rules were fitted to an English stop list in eight spaces, the second as log odds.
  for (WordId word = 0; word < words; ++word) {
    const double likeness = cosines[word] / scale;
    found_.push_back(likeness >= 0.33 + 0.2 * std::max(0.0, std::log(0.002 / shares[word])));
    const double odds =
        2.7 * likeness + 10 * UsageWithLeaders(usage, word, leaders) - 1.3 * lengths[word] - 3.9;
    possible_.push_back(odds > -1.7 || (shares[word] > 1e-3 && word < vocabulary.size() / 50));
  }
}

}  // namespace firth
