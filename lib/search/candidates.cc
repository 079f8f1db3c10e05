#include "lib/search/candidates.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "lib/base/bisect.h"
#include "lib/search/best_passages.h"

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
constexpr size_t kProbedPassages = 3000;
constexpr size_t kPostingsRead = 300'000;
constexpr size_t kKeywordCandidates = 900;

// Which passages of one segment may be results.
class SegmentScope {
 public:
  SegmentScope(const Collection& collection, uint32_t place, const SearchScope& scope)
      : deleted_(collection.deleted_passages(place)) {
    const Segment& segment = collection.segment(place);
    for (const FieldTest& test : scope.where) {
      const Column& column = segment.columns[test.column];
      tests_.emplace_back(&column, column.CodesFor(test));
    }
    for (const DocumentRef ref : scope.excluded) {
      if (ref.segment != place) continue;
      for (const uint32_t passage : segment.PassagesOf(ref.document)) excluded_.push_back(passage);
    }
    std::ranges::sort(excluded_);
    open_ = deleted_.empty() && tests_.empty() && excluded_.empty();
  }

  bool Passes(uint32_t passage) const { return open_ || PassesEach(passage); }

 private:
  bool PassesEach(uint32_t passage) const {
    if (!deleted_.empty() && deleted_[passage]) return false;
    for (const auto& [column, codes] : tests_) {
      if (!column->Passes(passage, codes)) return false;
    }
    return !std::ranges::binary_search(excluded_, passage);
  }

  const std::vector<bool>& deleted_;
  std::vector<std::pair<const Column*, Column::Codes>> tests_;
  std::vector<uint32_t> excluded_;
  bool open_;
};

bool IsExhaustive(const Collection& collection, bool asked) {
  return asked || collection.passages() <= kSmallCollection;
}

// The passages that pass the filter, ascending: those of the nearest clusters, until there are
// `wanted`. So a narrow filter reaches further, and its results are as good as any.
std::vector<uint32_t> NearbyPassages(const Segment& segment, const SegmentScope& scope,
                                     const std::vector<float>& vector, size_t wanted) {
  std::vector<uint32_t> passages;
  const auto add = [&](uint32_t first, uint32_t end) {
    for (uint32_t passage = first; passage < end; ++passage) {
      if (scope.Passes(passage)) passages.push_back(passage);
    }
  };
  if (segment.centers.rows() == 0 || wanted >= segment.passages.size()) {
    add(0, segment.passages.size());
    return passages;
  }
  std::vector<uint32_t> clusters(segment.centers.rows());
  std::iota(clusters.begin(), clusters.end(), 0);
  const std::vector<float> cosines = segment.centers.Dots(clusters, vector);
  const auto farther = [&](uint32_t a, uint32_t b) { return cosines[a] < cosines[b]; };
  std::ranges::make_heap(clusters, farther);
  std::vector<std::pair<uint32_t, size_t>> runs;  // A cluster, and where its passages start.
  for (; !clusters.empty() && passages.size() < wanted; clusters.pop_back()) {
    std::ranges::pop_heap(clusters, farther);
    runs.emplace_back(clusters.back(), passages.size());
    add(segment.cluster_starts[clusters.back()], segment.cluster_starts[clusters.back() + 1]);
  }
  std::ranges::sort(runs);
  std::vector<uint32_t> ascending;
  ascending.reserve(passages.size());
  for (const auto& [cluster, start] : runs) {
    const uint32_t first = segment.cluster_starts[cluster];
    const uint32_t end = segment.cluster_starts[cluster + 1];
    for (size_t i = start; i < passages.size() && passages[i] - first < end - first; ++i)
      ascending.push_back(passages[i]);
  }
  return ascending;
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

  std::vector<uint32_t> nearby;
  std::vector<float> cosines;
  if (by_vector) {
    nearby = NearbyPassages(segment, scope, query.vector,
                            exhaustive ? SIZE_MAX : share * kProbedPassages + 1);
    cosines = segment.vectors.Dots(nearby, query.vector);
  }
  BlockSums sums =
      mode == v1::SEARCH_MODE_VECTORS
          ? BlockSums()
          : SumsOfTerms(segment, collection.model(), query, mode == v1::SEARCH_MODE_KEYWORDS,
                        exhaustive ? SIZE_MAX : share * kPostingsRead + 1);
  BestPassages best(segment, count);
  // With a vector, the best of the other passages are gathered apart, to be given their cosines.
  BestPassages by_keywords(segment, share * kKeywordCandidates + 1);
  BestPassages& matches = by_vector ? by_keywords : best;
  size_t next = 0;
  for (uint64_t first = 0; first < segment.passages.size(); first += BlockSums::kBlock) {
    sums.Fill(first);
    for (; next < nearby.size() && nearby[next] < first + BlockSums::kBlock; ++next)
      best.Offer(nearby[next], sums.Take(nearby[next]), cosines[next]);
    for (const auto& [offset, sum] : sums.TakeFrom(matches.threshold())) {
      if (scope.Passes(first + offset)) matches.Offer(first + offset, sum, 0);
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
  return IsExhaustive(collection, exhaustive) ? collection.passages() : 8 * kProbedPassages;
}

}  // namespace firth
