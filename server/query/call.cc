#include "server/query/call.h"

#include <cmath>
#include <deque>

namespace firth {

void SetVersion(const SpaceRef& ref, v1::SpaceVersion& version) {
  version.set_name(ref.name);
  version.set_version(ref.version);
}

void SetError(const Status& status, v1::ItemError& error) {
  error.set_code(static_cast<int>(status.code()));
  error.set_message(MessageOf(status));
}

Status Call::Require(Lane lane) {
  needed_ = std::max(needed_, lane);
  return must_move() ? Status(StatusCode::kAborted, "") : OkStatus();
}

Status Call::Spend(double operations) {
  spent_ += operations;
  if (spent_ < 3e5) return OkStatus();
  if (lane_ != Lane::kImmediate && abandoned_())
    return absl::CancelledError("the call was abandoned");
  return Require(spent_ < 2e8 ? Lane::kSearch : Lane::kHeavy);
}

Status Call::Open(const std::string& space, v1::SpaceVersion& version) {
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(space));
  snapshot_ = catalog().Find(ref);
  if (!snapshot_) {
    FIRTH_RETURN_IF_ERROR(catalog().Resolve(ref).status());
    FIRTH_RETURN_IF_ERROR(Require(Lane::kHeavy));
    FIRTH_ASSIGN_OR_RETURN(snapshot_, catalog().Load(ref));
  }
  SetVersion(snapshot_->ref, version);
  return OkStatus();
}

StatusOr<std::optional<Answer>> Call::SearchWithoutScan(const Query& query) {
  if (query.among) {
    FIRTH_RETURN_IF_ERROR(
        Spend(static_cast<double>(query.among->size()) * scorer().row_cost() * query.terms.size()));
    return std::optional(snapshot_->index.Search(std::array{&query})[0]);
  }
  FIRTH_RETURN_IF_ERROR(Spend(query.k * scorer().row_cost()));
  if (std::optional<Answer> answer = snapshot_->table.Lookup(query)) {
    ++engine_.looked_up;
    return answer;
  }
  FIRTH_RETURN_IF_ERROR(Require(Lane::kSearch));
  if (GraphIndex::Suits(scorer(), query)) {
    snapshot_->wants_approximate = true;
    if (const GraphIndex* index = snapshot_->approximate;
        index != nullptr && index->Reaches(query)) {
      Answer answer = index->Search(std::array{&query})[0];
      // Too few means that the walk ran out of rows, and the caller is owed k.
      if (answer.hits.size() == query.k) {
        ++engine_.approximated;
        return std::optional(std::move(answer));
      }
    }
  }
  return std::optional<Answer>();
}

StatusOr<std::vector<Answer>> Call::Search(const std::vector<Query>& queries) {
  std::vector<Answer> answers(queries.size());
  std::vector<size_t> unanswered;
  for (size_t i = 0; i < queries.size(); ++i) {
    FIRTH_ASSIGN_OR_RETURN(std::optional<Answer> answer, SearchWithoutScan(queries[i]));
    if (answer) {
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
  FIRTH_ASSIGN_OR_RETURN(std::vector<Answer> found,
                         engine_.scans.Search(snapshot_->index, scans, abandoned_));
  engine_.scanned += scans.size();
  for (size_t j = 0; j < scans.size(); ++j) {
    const Query& query = queries[unanswered[j]];
    if (scans[j] != &query) {
      snapshot_->table.Remember(*scans[j], found[j]);
      std::erase_if(found[j].hits, [&](const Hit& hit) {
        return hit.score < query.min_score || hit.score > query.max_score;
      });
      found[j].hits.resize(std::min(found[j].hits.size(), query.k));
    }
    answers[unanswered[j]] = std::move(found[j]);
  }
  return answers;
}

StatusOr<Answer> Call::SearchDocuments(const Query& query) {
  FIRTH_RETURN_IF_ERROR(Require(Lane::kSearch));
  FIRTH_ASSIGN_OR_RETURN(
      std::vector<Answer> found,
      engine_.scans.Search(snapshot_->documents, std::array{&query}, abandoned_));
  ++engine_.scanned;
  return std::move(found[0]);
}

}  // namespace firth
