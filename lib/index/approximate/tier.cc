#include "lib/index/approximate/tier.h"

#include <array>
#include <utility>

#include "lib/index/approximate/kinds.h"
#include "lib/index/graph/graph_index.h"

namespace firth {

void ApproximateTier::Install(std::unique_ptr<ApproximateIndex> index) const {
  const ApproximateIndex* none = nullptr;
  if (index_.compare_exchange_strong(none, index.get())) owner_ = std::move(index);
}

Status ApproximateTier::Open() const {
  std::call_once(opening_, [&] {
    const auto part = space_.parts.find(kApproximatePart);
    if (part == space_.parts.end()) return;
    auto index = MakeApproximateIndex(space_.record.approximate_index(), exact_, 1);
    opened_ = CatchDamage([&] { return index->Open(part->second); });
    if (opened_.ok()) Install(std::move(index));
  });
  return opened_;
}

StatusOr<std::optional<Answer>> ApproximateTier::Search(const Query& query) const {
  if (!ApproximateIndex::Suits(exact_.scorer(), query)) return std::nullopt;
  // Damage is reported, but an index that only this build's FAISS cannot read is done without.
  if (Status opened = Open(); absl::IsDataLoss(opened)) return opened;
  const ApproximateIndex* index = index_;
  if (index == nullptr) {
    if (query.metric == v1::METRIC_COSINE && exact_.scorer().rows() >= GraphIndex::kLeastRows)
      asked_ = true;
    return std::nullopt;
  }
  if (!index->Reaches(query)) return std::nullopt;
  Answer answer = std::move(index->Search(std::array{&query})[0]);
  // Too few means that the search ran out of rows, and the caller is owed k.
  if (answer.hits.size() < query.k) return std::nullopt;
  return answer;
}

Status ApproximateTier::Build(size_t threads, const std::function<bool()>& abandoned) const {
  auto index = std::make_unique<GraphIndex>(exact_, threads);
  FIRTH_RETURN_IF_ERROR(index->Build(abandoned));
  Install(std::move(index));
  return OkStatus();
}

}  // namespace firth
