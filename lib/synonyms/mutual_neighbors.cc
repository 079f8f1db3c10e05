#include "lib/synonyms/mutual_neighbors.h"

#include <algorithm>
#include <memory>

#include "lib/index/exact/exact_index.h"
#include "lib/synonyms/word_sample.h"
#include "lib/synonyms/word_shapes.h"

namespace firth {
namespace {

struct RankedNeighbor {
  WordId word;
  size_t rank;
};

std::vector<RankedNeighbor> RankNeighbors(const Lexicon& words, WordId word, const Answer& answer) {
  constexpr size_t kRanks = 4;
  std::vector<RankedNeighbor> ranked;
  size_t other_stems = 0;
  for (size_t place = 0; const Hit& hit : answer.hits) {
    const size_t rank = ShareStem(words[word], words[hit.row]) ? place : other_stems++;
    if (rank < kRanks) ranked.push_back({hit.row, rank});
    ++place;
  }
  return ranked;
}

}  // namespace

std::vector<MutualNeighbors> FindMutualNeighbors(const Space& space, size_t words, size_t threads) {
  constexpr size_t kDepth = 10;
  constexpr size_t kQueriesInAPass = 480;
  if (words == 0) return {};
  Matrix frequent(FrequentWords(space.vectors.rows()), space.vectors.dimension());
  for (size_t row = 0; row < frequent.rows(); ++row)
    std::ranges::copy(space.vectors.DenseRow(row), frequent.data(row));
  const ExactIndex index(std::make_shared<Vectors>(std::move(frequent)), v1::METRIC_COSINE,
                         threads);
  std::vector<std::vector<RankedNeighbor>> neighbors(words);
  ParallelFor(threads, words, kQueriesInAPass, [&](size_t begin, size_t end) {
    std::vector<Query> queries;
    for (WordId word = begin; word < end; ++word) {
      if (index.scorer().length(word) > 0 && !IsNumber(space.vocabulary.words[word]))
        queries.push_back({.terms = {{.row = word}}, .k = kDepth, .excluded = {word}});
    }
    for (size_t i = 0; const Answer& answer : index.Search(PointersTo(queries))) {
      const WordId word = queries[i++].excluded[0];
      neighbors[word] = RankNeighbors(space.vocabulary.words, word, answer);
    }
  });
  std::vector<MutualNeighbors> pairs;
  for (WordId word = 0; word < words; ++word) {
    for (const auto& [other, rank] : neighbors[word]) {
      if (other < word || other >= words) continue;
      const auto back = std::ranges::find(neighbors[other], word, &RankedNeighbor::word);
      if (back != neighbors[other].end())
        pairs.push_back({{word, other}, std::max(rank, back->rank)});
    }
  }
  std::ranges::sort(pairs, {}, &MutualNeighbors::words);
  return pairs;
}

}  // namespace firth
