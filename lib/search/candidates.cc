#include "lib/search/candidates.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/bisect.h"

namespace firth {
namespace {

// What BM25, at the terms' weights, counts for beside the cosine. Chosen with the weights of
// ranking.cc.
constexpr float kKeywordShare = 0.2F;

// A collection of up to so many passages is always searched exhaustively.
constexpr size_t kSmallCollection = 30'000;
// A larger one compares the vectors of so many, reads so many postings, and compares the vectors
// of so many more for their keywords. On a million passages of Wikipedia these were the least for
// which the top ten agreed 98.5% with the exhaustive ones.
constexpr size_t kProbedPassages = 6000;
constexpr size_t kPostingsRead = 150'000;
constexpr size_t kKeywordCandidates = 400;

// The best passages of distinct documents.
class BestCandidates {
 public:
  explicit BestCandidates(size_t count) : count_(count) {}

  // Nothing at or below this need be offered.
  float threshold() const { return threshold_; }

  void Offer(const FoundPassage& candidate) {
    held_.push_back(candidate);
    if (held_.size() >= 3 * count_) Prune();
  }

  std::vector<FoundPassage> Finish() && {
    Prune();
    std::ranges::sort(held_, Better);
    return std::move(held_);
  }

 private:
  static bool Better(const FoundPassage& a, const FoundPassage& b) {
    return a.score() != b.score() ? a.score() > b.score()
                                  : std::pair(a.ref, a.passage) < std::pair(b.ref, b.passage);
  }

  void Prune() {
    std::ranges::sort(held_, [](const FoundPassage& a, const FoundPassage& b) {
      return a.ref != b.ref ? a.ref < b.ref : Better(a, b);
    });
    held_.erase(std::ranges::unique(held_, {}, &FoundPassage::ref).begin(), held_.end());
    if (held_.size() < count_) return;
    std::ranges::nth_element(held_, held_.begin() + count_ - 1, Better);
    held_.resize(count_);
    // An equal score may still win by its document's place.
    threshold_ = std::nextafter(held_.back().score(), -HUGE_VALF);
  }

  size_t count_;
  float threshold_ = -HUGE_VALF;
  std::vector<FoundPassage> held_;
};

// A scope within one segment.
class SegmentScope {
 public:
  SegmentScope(const Collection& collection, uint32_t place, const SearchScope& scope)
      : collection_(collection), segment_(collection.segment(place)), place_(place), scope_(scope) {
    for (const FieldTest& test : scope.where)
      codes_.push_back(segment_.columns[test.column].CodesFor(test));
  }

  bool Passes(uint32_t passage) const {
    for (size_t i = 0; i < codes_.size(); ++i) {
      if (!segment_.columns[scope_.where[i].column].Passes(passage, codes_[i])) return false;
    }
    return true;
  }

  // Nothing if its document is deleted or excluded.
  std::optional<FoundPassage> Admit(uint32_t passage, float keywords, float meaning) const {
    const DocumentRef ref{place_, segment_.passages[passage].document};
    if (collection_.IsDeleted(ref) || std::ranges::binary_search(scope_.excluded, ref))
      return std::nullopt;
    return FoundPassage{ref, passage, keywords, meaning};
  }

  void Offer(uint32_t passage, float keywords, float meaning, BestCandidates& best) const {
    if (keywords + meaning <= best.threshold()) return;
    if (const auto candidate = Admit(passage, keywords, meaning)) best.Offer(*candidate);
  }

 private:
  const Collection& collection_;
  const Segment& segment_;
  uint32_t place_;
  const SearchScope& scope_;
  std::vector<Column::Codes> codes_;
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

void SearchSegment(const Collection& collection, uint32_t place, const TextQuery& query,
                   const SearchScope& whole_scope, BestCandidates& best) {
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
  // With a vector, the best by keywords are gathered apart, to be given their cosines.
  BestCandidates by_keywords(share * kKeywordCandidates + 1);
  BestCandidates& matches = by_vector ? by_keywords : best;
  size_t next = 0;
  for (uint64_t first = 0; first < segment.passages.size(); first += BlockSums::kBlock) {
    sums.Fill(first);
    for (; next < nearby.size() && nearby[next] < first + BlockSums::kBlock; ++next)
      scope.Offer(nearby[next], sums.Take(nearby[next]), cosines[next], best);
    sums.Drain([&](uint32_t passage, float sum) {
      if (sum > std::max(0.0F, matches.threshold()) && scope.Passes(passage))
        scope.Offer(passage, sum, 0, matches);
    });
  }
  const std::vector<FoundPassage> found = std::move(by_keywords).Finish();
  std::vector<uint32_t> passages(found.size());
  std::ranges::transform(found, passages.begin(), &FoundPassage::passage);
  if (!found.empty()) cosines = segment.vectors.Dots(passages, query.vector);
  for (size_t i = 0; i < found.size(); ++i)
    scope.Offer(passages[i], found[i].keywords, cosines[i], best);
}

}  // namespace

std::vector<FoundPassage> FindCandidates(const Collection& collection, const TextQuery& query,
                                         const SearchScope& scope, size_t count) {
  BestCandidates best(count);
  for (uint32_t place = 0; place < collection.segments(); ++place)
    SearchSegment(collection, place, query, scope, best);
  return std::move(best).Finish();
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
        const uint32_t passage = segment.PassagesOf(segment.titles[at].document).front();
        if (!scope->Passes(passage)) continue;
        if (const auto candidate = scope->Admit(passage, 0, 0)) found.push_back(*candidate);
      }
    }
  }
  return found;
}

size_t ComparedVectors(const Collection& collection, bool exhaustive) {
  return IsExhaustive(collection, exhaustive) ? collection.passages() : 3 * kProbedPassages;
}

}  // namespace firth
