#include "lib/synonyms/evidence.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/synonyms/side_by_side.h"
#include "lib/synonyms/word_sample.h"
#include "lib/synonyms/word_shapes.h"

namespace firth {
namespace {

constexpr const char* kPartName = "synonyms";
constexpr const char* kUsageName = "usage";
constexpr const char* kPairsName = "pairs";

// Of a longer corpus, evenly spaced blocks are read. Counts then fit in 32 bits.
constexpr uint64_t kBlockIds = 1 << 16;
constexpr uint64_t kMostBlocks = 1 << 14;

struct CorpusCounts {
  UsageCounts usage;
  SideBySideCounts side_by_side;
};

StatusOr<CorpusCounts> CountCorpus(const WordStream& corpus, size_t vocabulary_size,
                                   std::span<const MutualNeighbors> pairs, size_t threads) {
  constexpr size_t kBefore = SideBySideCounts::kReach;
  const std::vector<WordId> blocks = EvenSample(CeilDiv(corpus.size, kBlockIds), kMostBlocks);
  // Each thread has 16 MB of counts to clear and to add up.
  threads = std::clamp<size_t>(blocks.size() / 64, 1, std::min<size_t>(threads, 8));
  std::vector<CorpusCounts> counts;
  while (counts.size() < threads)
    counts.push_back({{FrequentWords(vocabulary_size), vocabulary_size}, {pairs, vocabulary_size}});
  FIRTH_RETURN_IF_ERROR(RunTasks(threads, blocks.size(), [&](size_t task, size_t thread) {
    // The block, with kBefore ids before it and one after. Beyond the corpus they are ends.
    const uint64_t first = blocks[task] * kBlockIds;
    const uint64_t size = std::min(kBlockIds, corpus.size - first);
    const uint64_t before = std::min<uint64_t>(first, kBefore);
    std::vector<WordId> ids(kBefore + size + 1, vocabulary_size);
    const size_t stored = before + std::min(size + 1, corpus.size - first);
    FIRTH_RETURN_IF_ERROR(
        corpus.read(first - before, std::span(ids).subspan(kBefore - before, stored)));
    counts[thread].usage.Add(std::span(ids).subspan(kBefore - 1));
    counts[thread].side_by_side.Add(std::span(ids).first(kBefore + size));
    return OkStatus();
  }));
  for (size_t thread = 1; thread < threads; ++thread) {
    counts[0].usage.Add(counts[thread].usage);
    counts[0].side_by_side.Add(counts[thread].side_by_side);
  }
  return std::move(counts[0]);
}

// Synonyms are each other's nearest words, and hardly ever side by side though both are frequent.
// The form is that of a logistic regression on WordNet's judgements of half of Wikipedia's words.
double SynonymMerit(double count_a, double count_b, double side_by_side, size_t rank) {
  return std::sqrt(count_a * count_b) / (side_by_side + 1) / std::pow(rank + 1, 2);
}

// Two in three of the pairs that reach this are good by WordNet. A small corpus has few frequent
// words to confuse, and one of a million tokens does nearly as well at half of it.
double LeastMerit(uint64_t tokens) { return 350 * std::min(1.0, std::pow(tokens / 4e7, 0.2)); }

// The words that are frequent enough for a pair of them to have that merit, but not so many that
// finding their neighbours would add more than a few percent to the fastest models' time.
size_t WordsToPair(const Space& space, double least_merit) {
  constexpr size_t kMostWords = 10'000;
  if (space.vectors.is_sparse()) return 0;
  size_t words = 0;
  while (words < std::min(kMostWords, space.vocabulary.size()) &&
         space.vocabulary.counts[words] >= least_merit / 4)
    ++words;
  return words;
}

// A word keeps the sketch from the corpus that had it more often.
void KeepFromBase(const Space& base, const Vocabulary& vocabulary, const UsageCounts& counts,
                  std::vector<int8_t>& sketches, std::vector<WordPair>& synonyms) {
  const SynonymEvidence old = SynonymEvidence::Of(base);
  const auto renumbered = [&](WordId word) {
    return vocabulary.words.Find(base.vocabulary.words[word]);
  };
  for (WordId word = 0; word < FrequentWords(base.vocabulary.size()); ++word) {
    const std::optional<WordId> id = renumbered(word);
    if (id && *id < kFrequentWords && base.vocabulary.counts[word] > counts.Occurrences(*id))
      std::ranges::copy(old.usage.Of(word), &sketches[*id * kUsageBins]);
  }
  for (const WordPair& pair : old.synonyms) {
    const std::optional<WordId> a = renumbered(pair.first);
    const std::optional<WordId> b = renumbered(pair.second);
    if (a && b) synonyms.push_back(WordPair::Of(*a, *b));
  }
  std::ranges::sort(synonyms);
  synonyms.erase(std::ranges::unique(synonyms).begin(), synonyms.end());
}

}  // namespace

Status AddSynonymEvidence(const WordStream& corpus, size_t threads, Space& space,
                          const Space* base) {
  // In a model of topics, such as LSA, most nearest words merely occur in the same documents.
  constexpr double kLeastUsageCosine = 0.3;
  const Lexicon& words = space.vocabulary.words;
  const double least_merit = LeastMerit(corpus.size);
  const std::vector<MutualNeighbors> pairs =
      FindMutualNeighbors(space, WordsToPair(space, least_merit), threads);
  FIRTH_ASSIGN_OR_RETURN(const CorpusCounts counts,
                         CountCorpus(corpus, words.size(), pairs, threads));
  std::vector<int8_t> sketches = counts.usage.Sketches();
  const UsageSketches usage(Array<int8_t>::Copy(sketches));
  std::vector<WordPair> synonyms;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [a, b] = pairs[i].words;
    const double merit = SynonymMerit(counts.usage.Occurrences(a), counts.usage.Occurrences(b),
                                      counts.side_by_side[i], pairs[i].rank);
    if (merit >= least_merit && usage.Cosine(a, b) >= kLeastUsageCosine &&
        !DifferByPrefix(words[a], words[b]))
      synonyms.push_back(pairs[i].words);
  }
  if (base != nullptr) KeepFromBase(*base, space.vocabulary, counts.usage, sketches, synonyms);
  Part& part = space.parts[kPartName];
  part.Put(kUsageName, Array<int8_t>::Copy(sketches));
  part.Put(kPairsName, Array<WordPair>::Copy(synonyms));
  return OkStatus();
}

SynonymEvidence SynonymEvidence::Of(const Space& space) {
  const auto part = space.parts.find(kPartName);
  if (part == space.parts.end()) return {};
  return {UsageSketches(part->second.Get<int8_t>(kUsageName).value_or(Array<int8_t>())),
          part->second.Get<WordPair>(kPairsName).value_or(Array<WordPair>())};
}

bool SynonymEvidence::AreSynonyms(WordId a, WordId b) const {
  return std::ranges::binary_search(synonyms.span(), WordPair::Of(a, b));
}

}  // namespace firth
