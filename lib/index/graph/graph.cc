#include "lib/index/graph/graph.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "lib/index/graph/links.h"
#include "lib/index/graph/read_whole.h"

namespace firth {
namespace {

// The slots that this thread's walk has met.
class Visited {
 public:
  // Forgets the last walk.
  void Start(size_t slots) {
    for (const uint32_t slot : std::span(met_).first(count_)) bits_[slot / 64] = 0;
    bits_.resize(std::max(bits_.size(), CeilDiv(slots, 64)));
    count_ = taken_ = 0;
  }

  void Add(const auto& slots) {
    if (met_.size() < count_ + slots.size()) met_.resize(2 * (count_ + slots.size()));
    size_t count = count_;
    for (const uint32_t slot : slots) {
      met_[count] = slot;
      count += ~bits_[slot / 64] >> slot % 64 & 1;
      bits_[slot / 64] |= uint64_t{1} << slot % 64;
    }
    count_ = count;
  }

  // Those first met since the last call.
  std::span<const uint32_t> TakeNew() {
    const size_t first = std::exchange(taken_, count_);
    return std::span(met_).subspan(first, count_ - first);
  }

 private:
  std::vector<uint64_t> bits_;
  std::vector<uint32_t> met_;
  size_t count_ = 0;
  size_t taken_ = 0;
};

}  // namespace

Graph::Graph(Clusters clusters, RowCodes codes, Array<uint32_t> links)
    : clusters_(std::move(clusters)), codes_(std::move(codes)), links_(std::move(links)) {}

StatusOr<std::unique_ptr<Graph>> Graph::Build(const ExactIndex& exact, size_t threads,
                                              const std::function<bool()>& abandoned) {
  FIRTH_ASSIGN_OR_RETURN(Clusters clusters, Clusters::Find(exact.scorer(), threads, abandoned));
  RowCodes codes(exact.codes(), clusters.order());
  std::unique_ptr<Graph> graph(new Graph(std::move(clusters), std::move(codes), {}));
  // The first links come from the nearest clusters alone, and better ones from following those.
  constexpr size_t kWanted = kLinkCandidates + 1;
  graph->Relink(exact.scorer(), 3, Beam(kWanted, kWanted, 0), threads, abandoned);
  graph->Relink(exact.scorer(), 1, Beam(kWanted, 3 * kWanted, 0.03F), threads, abandoned);
  if (abandoned()) return absl::CancelledError();
  return graph;
}

StatusOr<std::unique_ptr<Graph>> Graph::Open(const ExactIndex& exact, const Part& part) {
  FIRTH_ASSIGN_OR_RETURN(Clusters clusters, Clusters::Open(exact.scorer(), part));
  FIRTH_ASSIGN_OR_RETURN(RowCodes codes, RowCodes::Open(exact.codes(), part));
  FIRTH_ASSIGN_OR_RETURN(auto links, ReadWhole<uint32_t>(part, "links", exact.ntotal * kLinks));
  return std::unique_ptr<Graph>(new Graph(std::move(clusters), std::move(codes), std::move(links)));
}

void Graph::Save(Part& part) {
  clusters_.Save(part);
  codes_.Save(part);
  part.Put("links", links_);
}

size_t Graph::Offer(Selection& selection, double effort) const {
  const size_t wanted = selection.query().k + selection.query().excluded.size();
  const Beam beam = Walk(selection, 0, Beam(wanted, wanted + 2 * effort * effort, effort / 100));
  // The first rows set a threshold, which few of the rest pass.
  const std::span<const Beam::Entry> entries = beam.entries();
  std::vector<WordId> rows;
  for (size_t first = 0; first < entries.size(); first += wanted) {
    rows.clear();
    for (const Beam::Entry entry :
         entries.subspan(first, std::min(wanted, entries.size() - first))) {
      if (entry.estimate >= selection.threshold()) rows.push_back(RowIn(entry.slot));
    }
    if (rows.empty()) break;
    selection.ScoreAll(rows);
  }
  return beam.offered();
}

Candidates::Efforts Graph::efforts() const {
  // A row that a walk meets costs about this many of a scan that queries share.
  constexpr size_t kCostOfRow = 6;
  return {.least = 2,
          .growth = 1.15,
          .most = 100,
          .most_rows_met = clusters_.order().size() / kCostOfRow};
}

void Graph::Relink(const Scorer& scorer, size_t clusters, const Beam& beam, size_t threads,
                   const std::function<bool()>& abandoned) {
  Buffer<uint32_t> nearest(scorer.rows() * kLinkCandidates);
  ParallelFor(threads, scorer.rows(), 1024, [&](size_t begin, size_t end) {
    if (abandoned()) return;
    for (uint32_t slot = begin; slot < end; ++slot) {
      if (slot + 1 < end) scorer.Prefetch(RowIn(slot + 1));
      const Query query{.terms = {{.row = RowIn(slot)}}};
      const Beam found = Walk(Selection(scorer, query), clusters, beam);
      const std::span<uint32_t> own(&nearest[slot * kLinkCandidates], kLinkCandidates);
      std::ranges::fill(own, slot);
      for (size_t count = 0; const Beam::Entry entry : found.entries()) {
        if (entry.slot != slot && count < kLinkCandidates) own[count++] = entry.slot;
      }
    }
  });
  if (abandoned()) return;
  links_ = {};
  Buffer<uint32_t> links(scorer.rows() * kLinks);
  ChooseLinks(nearest, threads, links);
  links_ = Array(std::move(links));
}

Beam Graph::Walk(const Selection& selection, size_t clusters, Beam beam) const {
  // Following several slots' links at once lets their cache misses overlap.
  constexpr size_t kSlotsPerHop = 4;
  // Most walks end within a few hops. Links are a poor guide for the rest, whose neighbours are far
  // and scattered, so they spend about as much again on clusters.
  constexpr size_t kEasyHops = 8;
  constexpr size_t kHopsPerCluster = 2;
  constexpr size_t kSampledClusters = 8;
  constexpr size_t kSampledSlots = 12;
  thread_local Visited visited;
  visited.Start(clusters_.order().size());
  Clusters::Tour tour(clusters_, selection);
  const auto add_cluster = [&] {
    if (const std::optional<uint32_t> cluster = tour.Next())
      visited.Add(clusters_.SlotsOf(*cluster));
  };
  for (size_t i = 0; i < clusters; ++i) add_cluster();
  for (Clusters::Tour preview = tour; clusters < kSampledClusters; ++clusters) {
    if (const std::optional<uint32_t> cluster = preview.Next())
      visited.Add(clusters_.SlotsOf(*cluster) | std::views::take(kSampledSlots));
  }
  RowCodes::Estimator estimate(codes_, selection);
  for (size_t hop = 1;; ++hop) {
    const std::span<const uint32_t> met = visited.TakeNew();
    beam.Offer(met, estimate(met));
    if (links_.empty()) return beam;
    std::array<std::span<const uint32_t>, kSlotsPerHop> followed;
    for (std::span<const uint32_t>& links : followed) {
      const std::optional<uint32_t> slot = beam.Next();
      if (!slot) break;
      links = links_.subspan(*slot * kLinks, kLinks);
      __builtin_prefetch(&links.front());
      __builtin_prefetch(&links.back());
    }
    if (followed[0].empty()) return beam;
    for (const std::span<const uint32_t> links : followed) visited.Add(links);
    if (hop >= kEasyHops && hop % kHopsPerCluster == 0) add_cluster();
  }
}

}  // namespace firth
