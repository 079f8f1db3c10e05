#include "lib/search/search.h"

#include <algorithm>

namespace firth {
namespace {

SearchHit AsFound(const FoundPassage& candidate, float scale = 1) {
  return {candidate.ref,
          candidate.passage,
          {.keywords = scale * candidate.keywords, .meaning = scale * candidate.meaning}};
}

std::vector<SearchHit> RankClosely(const Collection& collection, const TextQuery& query,
                                   const SearchScope& scope, std::vector<FoundPassage> pool) {
  std::vector<bool> titled(pool.size());
  for (const FoundPassage& match : FindByTitle(collection, query, scope, kRankedCandidates)) {
    const size_t place = std::ranges::find(pool, match.ref, &FoundPassage::ref) - pool.begin();
    if (place == pool.size()) pool.push_back(match);
    titled.resize(pool.size());
    titled[place] = true;
  }
  std::vector<std::vector<TermId>> ids(collection.segments());
  std::vector<PassageView> views;
  views.reserve(pool.size());
  for (const FoundPassage& candidate : pool) {
    const Segment& segment = collection.segment(candidate.ref.segment);
    std::vector<TermId>& own_ids = ids[candidate.ref.segment];
    if (own_ids.empty()) own_ids = query.IdsIn(segment, collection.model());
    const Passage& passage = segment.passages[candidate.passage];
    views.push_back(
        {passage, segment.TokensOf(passage), own_ids, segment.vectors.Bytes(candidate.passage)});
  }
  const std::vector<Score> scores = RankPassages(collection, query, views, titled);
  std::vector<SearchHit> hits;
  hits.reserve(pool.size());
  for (size_t i = 0; i < pool.size(); ++i)
    hits.push_back({pool[i].ref, pool[i].passage, scores[i]});
  std::ranges::stable_sort(hits, std::greater(),
                           [](const SearchHit& hit) { return hit.score.total(); });
  return hits;
}

}  // namespace

std::vector<SearchHit> Search(const Collection& collection, const TextQuery& query,
                              SearchScope scope, size_t count) {
  std::vector<SearchHit> hits;
  if (query.terms.empty()) return hits;
  const bool mixed = scope.mode == v1::SEARCH_MODE_UNSPECIFIED;
  const std::vector<FoundPassage> pool =
      FindCandidates(collection, query, scope, kRankedCandidates);
  if (mixed) {
    hits = RankClosely(collection, query, scope, pool);
  } else {
    for (const FoundPassage& candidate : pool) hits.push_back(AsFound(candidate));
  }
  if (count > hits.size() && !hits.empty()) {
    // The rest follow in the first stage's exact order, so that pages neither overlap nor miss one.
    for (const SearchHit& hit : hits) scope.excluded.push_back(hit.ref);
    scope.exhaustive = true;
    const std::vector<FoundPassage> rest =
        FindCandidates(collection, query, scope, count - hits.size());
    // A mixed search's scores go on down from the last one that was ranked closely.
    const bool continued = mixed && !rest.empty() && rest[0].score() > 0;
    const float scale = continued ? 0.999 * hits.back().score.total() / rest[0].score() : 1;
    for (const FoundPassage& candidate : rest) hits.push_back(AsFound(candidate, scale));
  }
  hits.resize(std::min(hits.size(), count));
  return hits;
}

}  // namespace firth
