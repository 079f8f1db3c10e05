#include "cli/eval/difference.h"

#include <algorithm>
#include <cmath>

#include "cli/eval/batches.h"
#include "lib/text/lexicon.h"

namespace firth {
namespace {

using Names = std::vector<std::string>;

// Words or ids, best first, with their scores.
struct Ranked {
  Names names;
  std::vector<double> scores;
};

// Each word's k nearest or, with `among`, its cosines with the words of its list there.
StatusOr<std::vector<Ranked>> NeighborsOf(const Client& client, const std::string& space,
                                          const Names& words, uint32_t k,
                                          const std::vector<Ranked>* among = nullptr) {
  std::vector<Ranked> lists(words.size());
  const auto fill = [&](size_t i, v1::NeighborsRequest& request) {
    request.set_word(words[i]);
    request.set_k(k);
    request.set_metric(v1::METRIC_COSINE);
    if (among == nullptr) return;
    const Names& names = (*among)[i].names;
    request.mutable_filter()->mutable_among()->mutable_words()->Assign(names.begin(), names.end());
  };
  FIRTH_RETURN_IF_ERROR(AskInBatches(client, &Client::Stub::BatchNeighbors, space, words.size(),
                                     fill, [&](size_t i, const v1::NeighborsResponse& response) {
                                       for (const v1::ScoredWord& neighbor : response.neighbors()) {
                                         lists[i].names.push_back(neighbor.word());
                                         lists[i].scores.push_back(neighbor.score());
                                       }
                                     }));
  return lists;
}

v1::WordChange ChangeOf(const std::string& name, const Names& then, const Names& now) {
  v1::WordChange change;
  change.set_word(name);
  for (const std::string& old : then) {
    if (std::ranges::count(now, old) == 0) change.add_lost(old);
  }
  for (const std::string& fresh : now) {
    if (std::ranges::count(then, fresh) == 0) change.add_gained(fresh);
  }
  change.set_change((change.lost_size() + change.gained_size()) /
                    std::max<double>(1, then.size() + now.size()));
  return change;
}

double Median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::nth_element(values, values.begin() + values.size() / 2);
  return values[values.size() / 2];
}

// The share of its cosine with a word's neighbours that the other version takes away. Retraining
// reorders neighbours that are about level, which hardly shows here. The median passes over the odd
// neighbour that has itself moved.
// A word with no near neighbours has little to lose, so its share is of the `usual` cosine.
double Fall(const Ranked& own, const Ranked& elsewhere, double usual) {
  std::vector<double> falls;
  for (size_t i = 0; i < elsewhere.names.size(); ++i) {
    const size_t place = std::ranges::find(own.names, elsewhere.names[i]) - own.names.begin();
    if (place == own.names.size() || own.scores[place] <= 0) continue;
    const double fall = own.scores[place] - elsewhere.scores[i];
    falls.push_back(std::clamp(fall / std::max(usual, own.scores[place]), -1.0, 1.0));
  }
  return Median(std::move(falls));
}

// The shift that retraining does not reach, for each of the words, which are most frequent first.
// Most words keep their meaning, so those of about the same frequency show what it does reach:
// their median, and eight times their median deviation. But halfway from the median to 1 always
// counts.
std::vector<double> NoiseCeilings(const std::vector<double>& shifts) {
  constexpr size_t kBand = 500;
  constexpr double kDeviations = 8;
  constexpr double kLeast = 0.1;
  std::vector<double> ceilings(shifts.size());
  const size_t bands = std::max<size_t>(1, shifts.size() / kBand);
  for (size_t band = 0; band < bands; ++band) {
    const size_t first = band * shifts.size() / bands;
    const size_t end = (band + 1) * shifts.size() / bands;
    std::vector<double> values(shifts.begin() + first, shifts.begin() + end);
    const double median = Median(values);
    for (double& value : values) value = std::abs(value - median);
    std::fill(ceilings.begin() + first, ceilings.begin() + end,
              std::clamp(median + kDeviations * Median(values), kLeast, (1 + median) / 2));
  }
  return ceilings;
}

Status CompareWords(const Client& client, const Names& words, const DifferenceOptions& options,
                    v1::Difference& difference) {
  const std::string& older = difference.old_space();
  const std::string& newer = difference.new_space();
  FIRTH_ASSIGN_OR_RETURN(const auto then, NeighborsOf(client, older, words, options.k));
  FIRTH_ASSIGN_OR_RETURN(const auto now, NeighborsOf(client, newer, words, options.k));
  FIRTH_ASSIGN_OR_RETURN(const auto then_now, NeighborsOf(client, newer, words, options.k, &then));
  FIRTH_ASSIGN_OR_RETURN(const auto now_then, NeighborsOf(client, older, words, options.k, &now));
  std::vector<double> cosines;
  cosines.reserve(now.size());
  for (const Ranked& list : now) cosines.push_back(Median(list.scores));
  const double usual = Median(std::move(cosines));
  std::vector<double> shifts(words.size());
  for (size_t i = 0; i < words.size(); ++i)
    shifts[i] =
        std::max(0.0, (Fall(then[i], then_now[i], usual) + Fall(now[i], now_then[i], usual)) / 2);
  const std::vector<double> ceilings = NoiseCeilings(shifts);
  std::vector<v1::WordChange> moved;
  for (size_t i = 0; i < words.size(); ++i) {
    v1::WordChange change = ChangeOf(words[i], then[i].names, now[i].names);
    difference.set_mean_change(difference.mean_change() + change.change() / words.size());
    change.set_shift(shifts[i]);
    if (shifts[i] > ceilings[i]) moved.push_back(std::move(change));
  }
  difference.set_words_compared(words.size());
  difference.set_words_moved(moved.size());
  std::ranges::stable_sort(moved, std::greater(), &v1::WordChange::shift);
  moved.resize(std::min<size_t>(moved.size(), options.shown));
  difference.mutable_changes()->Assign(moved.begin(), moved.end());
  return OkStatus();
}

StatusOr<std::vector<Names>> ResultsOf(const Client& client, const std::string& space,
                                       const Names& queries, uint32_t k) {
  std::vector<Names> results(queries.size());
  const auto fill = [&](size_t i, v1::SearchDocumentsRequest& request) {
    request.set_text(queries[i]);
    request.set_k(k);
    request.set_ids_only(true);
  };
  FIRTH_RETURN_IF_ERROR(AskInBatches(client, &Client::Stub::BatchSearchDocuments, space,
                                     queries.size(), fill,
                                     [&](size_t i, const v1::SearchDocumentsResponse& response) {
                                       for (const auto& found : response.documents())
                                         results[i].push_back(found.id());
                                     }));
  return results;
}

Status CompareQueries(const Client& client, const Names& queries, const DifferenceOptions& options,
                      v1::Difference& difference) {
  FIRTH_ASSIGN_OR_RETURN(const auto then,
                         ResultsOf(client, difference.old_space(), queries, options.k));
  FIRTH_ASSIGN_OR_RETURN(const auto now,
                         ResultsOf(client, difference.new_space(), queries, options.k));
  std::vector<v1::WordChange> changes;
  for (size_t i = 0; i < queries.size(); ++i) {
    v1::WordChange change = ChangeOf(queries[i], then[i], now[i]);
    difference.set_mean_query_change(difference.mean_query_change() +
                                     change.change() / queries.size());
    if (change.change() > 0) changes.push_back(std::move(change));
  }
  difference.set_queries_compared(queries.size());
  std::ranges::stable_sort(changes, std::greater(), &v1::WordChange::change);
  changes.resize(std::min<size_t>(changes.size(), options.shown));
  difference.mutable_query_changes()->Assign(changes.begin(), changes.end());
  return OkStatus();
}

// Splits the words of `own` into those that `other` has too, and the rest.
std::pair<Names, Names> SharedAndOwn(const v1::ListWordsResponse& own,
                                     const v1::ListWordsResponse& other) {
  Lexicon others;
  for (const v1::WordEntry& entry : other.words()) others.Add(entry.word());
  std::pair<Names, Names> split;
  for (const v1::WordEntry& entry : own.words())
    (others.Find(entry.word()) ? split.first : split.second).push_back(entry.word());
  return split;
}

StatusOr<bool> IsSearchSpace(const Client& client, const std::string& space) {
  v1::DescribeSpaceRequest request;
  request.set_space(space);
  FIRTH_ASSIGN_OR_RETURN(const auto reply, client.Call(&Client::Stub::DescribeSpace, request));
  return reply.record().has_search();
}

}  // namespace

StatusOr<v1::Difference> CompareSpaces(const Client& client, const std::string& old_space,
                                       const std::string& new_space,
                                       const DifferenceOptions& options) {
  FIRTH_ASSIGN_OR_RETURN(const auto old_words, client.Words(old_space));
  FIRTH_ASSIGN_OR_RETURN(const auto new_words, client.Words(new_space));
  v1::Difference difference;
  difference.set_old_space(Pinned(old_words.space()));
  difference.set_new_space(Pinned(new_words.space()));
  auto [shared, added] = SharedAndOwn(new_words, old_words);
  const Names removed = SharedAndOwn(old_words, new_words).second;
  difference.set_words_added(added.size());
  difference.set_words_removed(removed.size());
  const auto shown = [&](const Names& words) {
    return std::min<size_t>(words.size(), options.shown);
  };
  difference.mutable_added()->Assign(added.begin(), added.begin() + shown(added));
  difference.mutable_removed()->Assign(removed.begin(), removed.begin() + shown(removed));
  shared.resize(std::min<size_t>(shared.size(), options.most_frequent));
  FIRTH_RETURN_IF_ERROR(CompareWords(client, shared, options, difference));

  FIRTH_ASSIGN_OR_RETURN(const bool was_search, IsSearchSpace(client, difference.old_space()));
  FIRTH_ASSIGN_OR_RETURN(const bool is_search, IsSearchSpace(client, difference.new_space()));
  if (!options.queries.empty() || (was_search && is_search)) {
    // The commonest words suit too many documents to have any best ones.
    constexpr size_t kWordsAsQueries = 500;
    const size_t first = shared.size() / 10;
    const Names words(shared.begin() + first,
                      shared.begin() + std::min(shared.size(), first + kWordsAsQueries));
    FIRTH_RETURN_IF_ERROR(CompareQueries(client, options.queries.empty() ? words : options.queries,
                                         options, difference));
  }
  return difference;
}

}  // namespace firth
