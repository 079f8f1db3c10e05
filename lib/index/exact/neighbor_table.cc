#include "lib/index/exact/neighbor_table.h"

#include <algorithm>
#include <cmath>

namespace firth {

NeighborTable::NeighborTable(const Scorer& scorer, v1::Metric metric, size_t budget_bytes)
    : scorer_(scorer),
      metric_(metric),
      overflow_budget_(budget_bytes / 8),
      states_(std::min(scorer.rows(),
                       (budget_bytes - overflow_budget_) / (kDepth * sizeof(WordId) + 1))),
      ids_(states_.size() * kDepth) {}

bool NeighborTable::IsForOneWord(const Query& query) const {
  if (query.terms.size() != 1 || query.multiply || query.farthest || query.among ||
      query.selector != nullptr || query.metric != metric_)
    return false;
  const Term& term = query.terms[0];
  return term.row && term.weight == 1 && std::ranges::binary_search(query.excluded, *term.row);
}

bool NeighborTable::AreWords(std::span<const WordId> ids) const {
  return std::ranges::all_of(ids,
                             [&](WordId id) { return id < scorer_.rows() || id == kNoNeighbor; });
}

std::span<const WordId> NeighborTable::ListOf(WordId word) const {
  if (word >= capacity() || !Has(word)) return {};
  if (word >= stored_words_) return {&ids_[word * kDepth], kDepth};
  try {
    const std::span<const WordId> ids = stored_.subspan(word * kDepth, kDepth);
    if (AreWords(ids)) return ids;
  } catch (const DamagedError&) {  // NOLINT(bugprone-empty-catch): a search gives the same list.
  }
  return {};
}

std::optional<Answer> NeighborTable::Lookup(const Query& query) const {
  if (!IsForOneWord(query)) return std::nullopt;
  const WordId word = query.terms[0].row.value_or(0);
  std::vector<WordId> longer;
  std::span<const WordId> ids;
  if (query.k <= kDepth) ids = ListOf(word);
  if (ids.empty()) {
    const MutexLock lock(mutex_);
    if (const auto found = overflow_.find(word); found != overflow_.end())
      ids = longer = found->second;
  }
  if (ids.empty()) return std::nullopt;
  constexpr size_t kAhead = 3;
  const auto prefetch = [&](size_t i) {
    if (i < std::min(query.k, ids.size()) && ids[i] != kNoNeighbor) scorer_.Prefetch(ids[i]);
  };
  for (size_t i = 0; i < kAhead; ++i) prefetch(i);
  const Probe probe = scorer_.Row(word);
  Answer answer;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == kNoNeighbor) return answer;  // There are no other words.
    prefetch(i + kAhead);
    const double score = scorer_.Score(probe, ids[i], metric_);
    if (NearSign(metric_) > 0 ? score < query.min_score : score > query.max_score) return answer;
    if (score < query.min_score || score > query.max_score || ids[i] >= query.row_limit ||
        std::ranges::binary_search(query.excluded, ids[i])) {
      continue;
    }
    answer.hits.push_back({ids[i], score});
    if (answer.hits.size() == query.k) return answer;
  }
  return std::nullopt;
}

Query NeighborTable::QueryFor(WordId word) const {
  return {.terms = {{.row = word}}, .metric = metric_, .k = kDepth, .excluded = {word}};
}

std::optional<Query> NeighborTable::Deepened(const Query& query) const {
  const bool worst_is_open = std::isinf(NearSign(metric_) > 0 ? query.max_score : query.min_score);
  if (overflow_budget_ == 0 || !IsForOneWord(query) || query.excluded.size() != 1 ||
      query.row_limit < scorer_.rows() || !worst_is_open) {
    return std::nullopt;
  }
  Query deepened = QueryFor(query.excluded[0]);
  deepened.k = std::max(kDepth, query.k);
  return deepened;
}

void NeighborTable::Fill(WordId word, std::span<const WordId> ids) {
  // Whoever claims the row writes it; readers look only once it is filled.
  State expected = kEmpty;
  if (!states_[word].compare_exchange_strong(expected, kWriting)) return;
  std::copy_n(ids.begin(), kDepth, &ids_[word * kDepth]);
  states_[word].store(kFilled, std::memory_order_release);
}

void NeighborTable::Remember(const Query& deepened, const Answer& answer) {
  const WordId word = deepened.excluded[0];
  std::vector<WordId> ids(deepened.k, kNoNeighbor);
  std::ranges::transform(answer.hits, ids.begin(), &Hit::row);
  if (word < capacity()) Fill(word, ids);
  if (word < capacity() && deepened.k == kDepth) return;
  const auto bytes_of = [](const std::vector<WordId>& list) {
    return 96 + list.size() * sizeof(WordId);
  };
  const MutexLock lock(mutex_);
  // Starting afresh keeps a lookup free of bookkeeping, and words in demand are soon back.
  if (overflow_bytes_ + bytes_of(ids) > overflow_budget_) {
    overflow_.clear();
    overflow_bytes_ = 0;
  }
  std::vector<WordId>& kept = overflow_[word];
  if (kept.size() >= ids.size()) return;
  overflow_bytes_ += bytes_of(ids);
  kept = std::move(ids);
}

size_t NeighborTable::FilledPrefix() const {
  size_t words = stored_words_;
  while (words < capacity() && Has(words)) ++words;
  return words;
}

Array<WordId> NeighborTable::Prefix(size_t words) const {
  Buffer<WordId> ids;
  for (WordId word = 0; word < words && !ListOf(word).empty(); ++word) ids.Append(ListOf(word));
  return Array(std::move(ids));
}

void NeighborTable::Restore(const Array<WordId>& prefix) {
  const size_t words = std::min(capacity(), prefix.size() / kDepth);
  const MutexLock lock(mutex_);
  if (stored_words_ == 0) {
    stored_ = prefix;
    stored_words_ = words;
  }
  for (size_t word = stored_words_; word < words; ++word) {
    const std::span<const WordId> ids = prefix.subspan(word * kDepth, kDepth);
    if (AreWords(ids)) Fill(word, ids);
  }
}

}  // namespace firth
