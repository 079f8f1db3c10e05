#include "lib/search/candidates.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "lib/base/bisect.h"
#include "lib/search/best_passages.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

// What BM25, at the terms' weights, counts for beside the cosine. From 0.2 to 0.6 the final nDCG is
// the same, and the higher it is, the less depends on which clusters are searched.
constexpr float kKeywordShare = 0.6F;

// A collection of up to so many passages is always searched exhaustively.
constexpr size_t kSmallCollection = 30'000;
// A larger one compares the vectors of so many, reads so many postings, and compares the vectors
// of so many more for their keywords. On a million passages of Wikipedia these were about the
// least for which the top ten agreed over 98% with the exhaustive ones.
constexpr size_t kProbedPassages = 1000;
constexpr size_t kPostingsRead = 400'000;
constexpr size_t kKeywordCandidates = 600;
// Where vectors alone rank, the clusters are all that there is to go by.
constexpr size_t kProbedForVectors = 25'000;

bool IsExhaustive(const Collection& collection, bool asked) {
  return asked || collection.passages() <= kSmallCollection;
}

// A segment's clusters, with the query's cosine with each centre. Without centres or a vector, all
// the passages make one.
struct Clusters {
  Clusters(const Segment& segment, const std::vector<float>* vector) {
    if (vector == nullptr || segment.centers.rows() == 0) {
      starts = {0, static_cast<uint32_t>(segment.passages.size())};
      cosines = {0};
      return;
    }
    starts.assign(segment.cluster_starts.begin(), segment.cluster_starts.end());
    std::vector<uint32_t> all(segment.centers.rows());
    std::iota(all.begin(), all.end(), 0);
    cosines = segment.centers.Dots(all, *vector);
  }

  std::vector<uint32_t> starts;
  std::vector<float> cosines;
};

// The passages that pass the filter, ascending: those of the nearest clusters, until there are
// `wanted`. So a narrow filter reaches further, and its results are as good as any.
std::vector<uint32_t> NearbyPassages(const Clusters& clusters, const SegmentScope& scope,
                                     size_t wanted) {
  const auto for_each_passing = [&](size_t cluster, auto visit) {
    for (uint32_t at = clusters.starts[cluster]; at < clusters.starts[cluster + 1]; ++at) {
      if (scope.Passes(at)) visit(at);
    }
  };
  const bool all = wanted >= clusters.starts.back();
  std::vector<float> left = clusters.cosines;  // A cluster that is taken gets -infinity.
  size_t count = 0;
  for (size_t taken = 0; !all && taken < left.size() && count < wanted; ++taken) {
    const size_t nearest = simd::IndexOfMax(left);
    left[nearest] = -HUGE_VALF;
    for_each_passing(nearest, [&](uint32_t) { ++count; });
  }
  std::vector<uint32_t> passages;
  passages.reserve(count);
  for (size_t cluster = 0; cluster < left.size(); ++cluster) {
    if (all || left[cluster] == -HUGE_VALF)
      for_each_passing(cluster, [&](uint32_t passage) { passages.push_back(passage); });
  }
  return passages;
}

// The terms' lists from the heaviest, until `budget` postings have been taken. The commonest terms
// cost the most and change the order least; the close ranking counts them all the same.
BlockSums SumsOfTerms(const Segment& segment, const TextModel& model, const TextQuery& query,
                      bool plain, size_t budget) {
  BlockSums sums;
  const std::vector<TermId> ids = query.IdsIn(segment, model);
  for (size_t i = 0, taken = 0; i < ids.size(); ++i) {
    const size_t count = segment.postings.Count(ids[i]);
    if (count == 0 || (taken > 0 && taken + count > budget)) continue;
    taken += count;
    sums.Add(segment.postings.Find(ids[i]),
             plain ? query.terms[i].bm25_weight : kKeywordShare * query.terms[i].weight);
  }
  return sums;
}

std::vector<BestPassages::Entry> SearchSegment(const Collection& collection, uint32_t place,
                                               const TextQuery& query,
                                               const SearchScope& whole_scope, size_t count) {
  const Segment& segment = collection.segment(place);
  const SegmentScope scope(collection, place, whole_scope);
  const v1::SearchMode mode = whole_scope.mode;
  const bool by_vector = mode != v1::SEARCH_MODE_KEYWORDS && !query.vector.empty();
  const bool exhaustive = !by_vector || IsExhaustive(collection, whole_scope.exhaustive);
  // Each segment gets its share of the effort, but a small one is not starved.
  const double share = std::sqrt(1.0 * segment.passages.size() / collection.passages());

  const Clusters clusters(segment, by_vector ? &query.vector : nullptr);
  const size_t probed = mode == v1::SEARCH_MODE_VECTORS ? kProbedForVectors : kProbedPassages;
  std::vector<uint32_t> nearby;
  std::vector<float> cosines;
  if (by_vector) {
    nearby = NearbyPassages(clusters, scope, exhaustive ? SIZE_MAX : share * probed + 1);
    cosines = segment.vectors.Dots(nearby, query.vector);
  }
  BlockSums sums =
      mode == v1::SEARCH_MODE_VECTORS
          ? BlockSums()
          : SumsOfTerms(segment, collection.model(), query, mode == v1::SEARCH_MODE_KEYWORDS,
                        exhaustive ? SIZE_MAX : share * kPostingsRead + 1);
  BestPassages best(segment, count);
  // With a vector, the best of the other passages are gathered apart, to be given their cosines.
  // Until then each has its centre's.
  BestPassages by_keywords(segment, share * kKeywordCandidates + 1);
  BestPassages& matches = by_vector ? by_keywords : best;
  size_t next = 0;
  size_t cluster = 0;
  for (uint64_t first = 0; first < segment.passages.size(); first += BlockSums::kBlock) {
    sums.Fill(first);
    for (; next < nearby.size() && nearby[next] < first + BlockSums::kBlock; ++next)
      best.Offer(nearby[next], sums.Take(nearby[next]), cosines[next]);
    const uint32_t end = std::min(first + BlockSums::kBlock, segment.passages.size());
    for (uint32_t at = first, stop = 0; at < end; at = stop) {
      while (clusters.starts[cluster + 1] <= at) ++cluster;
      stop = std::min(end, clusters.starts[cluster + 1]);
      const float guess = clusters.cosines[cluster];
      for (const auto& [offset, sum] : sums.TakeFrom(matches.threshold() - guess, at, stop)) {
        if (scope.Passes(at + offset)) matches.Offer(at + offset, sum, guess);
      }
    }
  }
  const std::vector<BestPassages::Entry> found = std::move(by_keywords).Finish();
  std::vector<uint32_t> passages(found.size());
  std::ranges::transform(found, passages.begin(), &BestPassages::Entry::passage);
  cosines = segment.vectors.Dots(passages, query.vector);
  for (size_t i = 0; i < found.size(); ++i) best.Offer(passages[i], found[i].keywords, cosines[i]);
  return std::move(best).Finish();
}

}  // namespace

std::vector<FoundPassage> FindCandidates(const Collection& collection, const TextQuery& query,
                                         const SearchScope& scope, size_t count) {
  std::vector<FoundPassage> found;
  for (uint32_t place = 0; place < collection.segments(); ++place) {
    for (const auto& [score, passage, keywords] :
         SearchSegment(collection, place, query, scope, count)) {
      const DocumentRef ref{place, collection.segment(place).passages[passage].document};
      found.push_back({ref, passage, keywords, score - keywords});
    }
  }
  std::ranges::sort(found, {}, [](const FoundPassage& passage) {
    return std::tuple(-passage.score(), passage.ref.segment, passage.passage);
  });
  found.resize(std::min(found.size(), count));
  return found;
}

std::vector<FoundPassage> FindByTitle(const Collection& collection, const TextQuery& query,
                                      const SearchScope& whole_scope, size_t count) {
  std::vector<FoundPassage> found;
  for (uint32_t place = 0; place < collection.segments(); ++place) {
    const Segment& segment = collection.segment(place);
    for (const uint64_t hash : query.titles) {
      size_t at = LowerBound(segment.titles, Segment::Title{hash, 0});
      std::optional<SegmentScope> scope;
      for (; at < segment.titles.size() && segment.titles[at].hash == hash && found.size() < count;
           ++at) {
        if (!scope) scope.emplace(collection, place, whole_scope);
        const auto document = static_cast<uint32_t>(segment.titles[at].document);
        const uint32_t passage = segment.PassagesOf(document).front();
        if (scope->Passes(passage)) found.push_back({{place, document}, passage});
      }
    }
  }
  return found;
}

size_t ComparedVectors(const Collection& collection, bool exhaustive) {
  return IsExhaustive(collection, exhaustive) ? collection.passages() : kProbedForVectors;
}

}  // namespace firth
