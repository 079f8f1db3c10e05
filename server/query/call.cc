#include "server/query/call.h"

#include <algorithm>
#include <array>
#include <deque>

#include "lib/base/parallel.h"

namespace firth {
namespace {

// Runs of queries that each make an efficient pass, and of which there is one for each thread.
std::vector<std::span<const Query* const>> SplitIntoPasses(const ExactIndex& index,
                                                           std::span<const Query* const> queries,
                                                           size_t threads) {
  constexpr size_t kFewestQueries = 24;  // With fewer, a pass spends its time waiting for memory.
  const size_t share = std::max(kFewestQueries, CeilDiv(queries.size(), threads));
  std::vector<std::span<const Query* const>> passes;
  while (!queries.empty()) {
    size_t size = 0;
    for (size_t most = std::min(share, queries.size()); size < most; ++size)
      most = std::min(most, index.PassSize(*queries[size]));
    passes.push_back(queries.first(size));
    queries = queries.subspan(size);
  }
  return passes;
}

}  // namespace

void SetVersion(const SpaceRef& ref, v1::SpaceVersion& version) {
  version.set_name(ref.name);
  version.set_version(ref.version);
}

void SetError(const Status& status, v1::ItemError& error) {
  error.set_code(static_cast<int>(status.code()));
  error.set_message(MessageOf(status));
}

Status Call::CheckWanted() const {
  return abandoned_() ? absl::CancelledError("the call was abandoned") : OkStatus();
}

void Call::CountSearch(bool empty) {
  ++usage.searches;
  usage.empty_searches += empty;
}

StatusOr<std::vector<Answer>> Call::Scan(const ExactIndex& index,
                                         std::span<const Query* const> queries) {
  engine_.scanned += queries.size();
  if (queries.size() <= kMostSharedScans) return engine_.scans.Search(index, queries, abandoned_);
  const std::vector<std::span<const Query* const>> passes =
      SplitIntoPasses(index, queries, threads());
  // Each further thread needs memory for its pass, and the call does without if there is none.
  Reservation memory(engine_.budget);
  size_t workers = 1;
  while (workers < std::min(threads(), passes.size()) && memory.Grow(pass_bytes_).ok()) ++workers;
  std::vector<Answer> answers(queries.size());
  FIRTH_RETURN_IF_ERROR(RunTasks(workers, passes.size(), [&](size_t pass, size_t) {
    FIRTH_RETURN_IF_ERROR(CheckWanted());
    std::vector<Answer> found = index.Search(passes[pass]);
    std::ranges::move(found, &answers[passes[pass].data() - queries.data()]);
    return OkStatus();
  }));
  return answers;
}

StatusOr<std::optional<Answer>> Call::SearchWithoutScan(const Query& query) {
  if (query.among) return std::optional(snapshot_->index.Search(std::array{&query})[0]);
  if (std::optional<Answer> answer = snapshot_->table.Lookup(query)) {
    ++engine_.looked_up;
    return answer;
  }
  FIRTH_ASSIGN_OR_RETURN(std::optional<Answer> answer, snapshot_->approximate.Search(query));
  if (answer) ++engine_.approximated;
  return answer;
}

StatusOr<std::vector<Answer>> Call::Search(const std::vector<Query>& queries) {
  std::vector<Answer> answers(queries.size());
  std::vector<size_t> unanswered;
  for (size_t i = 0; i < queries.size(); ++i) {
    FIRTH_RETURN_IF_ERROR(CheckWanted());
    FIRTH_ASSIGN_OR_RETURN(std::optional<Answer> answer, SearchWithoutScan(queries[i]));
    if (answer) {
      CountSearch(answer->hits.empty());
      answers[i] = *std::move(answer);
    } else {
      unanswered.push_back(i);
    }
  }
  if (unanswered.empty()) return answers;

  std::deque<Query> deepened;
  std::vector<const Query*> scans;
  for (const size_t i : unanswered) {
    std::optional<Query> deeper = snapshot_->table.Deepened(queries[i]);
    scans.push_back(deeper ? &deepened.emplace_back(*std::move(deeper)) : &queries[i]);
  }
  FIRTH_ASSIGN_OR_RETURN(std::vector<Answer> found, Scan(snapshot_->index, scans));
  for (size_t j = 0; j < scans.size(); ++j) {
    const Query& query = queries[unanswered[j]];
    if (scans[j] != &query) {
      snapshot_->table.Remember(*scans[j], found[j]);
      std::erase_if(found[j].hits, [&](const Hit& hit) {
        return hit.score < query.min_score || hit.score > query.max_score;
      });
      found[j].hits.resize(std::min(found[j].hits.size(), query.k));
    }
    CountSearch(found[j].hits.empty());
    answers[unanswered[j]] = std::move(found[j]);
  }
  return answers;
}

StatusOr<Answer> Call::SearchDocuments(const Query& query) {
  FIRTH_ASSIGN_OR_RETURN(std::vector<Answer> found, Scan(snapshot_->documents, std::array{&query}));
  CountSearch(found[0].hits.empty());
  return std::move(found[0]);
}

}  // namespace firth
