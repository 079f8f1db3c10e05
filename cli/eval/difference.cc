#include "cli/eval/difference.h"

#include <algorithm>

#include "cli/eval/batches.h"
#include "lib/text/lexicon.h"

namespace firth {
namespace {

using WordLists = std::vector<std::vector<std::string>>;

StatusOr<WordLists> NeighborsOf(const Client& client, const std::string& space,
                                const std::vector<std::string>& words, uint32_t k) {
  WordLists lists(words.size());
  const auto fill = [&](size_t i, v1::NeighborsRequest& request) {
    request.set_word(words[i]);
    request.set_k(k);
  };
  FIRTH_RETURN_IF_ERROR(AskInBatches(client, &Client::Stub::BatchNeighbors, space, words.size(),
                                     fill, [&](size_t i, const v1::NeighborsResponse& response) {
                                       for (const v1::ScoredWord& neighbor : response.neighbors())
                                         lists[i].push_back(neighbor.word());
                                     }));
  return lists;
}

void AddMissing(const std::vector<std::string>& words, const std::vector<std::string>& from,
                google::protobuf::RepeatedPtrField<std::string>& missing) {
  for (const std::string& word : words) {
    if (std::ranges::find(from, word) == from.end()) *missing.Add() = word;
  }
}

}  // namespace

StatusOr<v1::Difference> CompareSpaces(const Client& client, const std::string& old_space,
                                       const std::string& new_space,
                                       const DifferenceOptions& options) {
  FIRTH_ASSIGN_OR_RETURN(const auto old_words, client.Words(old_space));
  FIRTH_ASSIGN_OR_RETURN(const auto new_words, client.Words(new_space));
  Lexicon before;
  for (const v1::WordEntry& entry : old_words.words()) before.Add(entry.word());
  std::vector<std::string> shared;
  for (const v1::WordEntry& entry : new_words.words()) {
    if (before.Find(entry.word())) shared.push_back(entry.word());
  }
  v1::Difference difference;
  difference.set_old_space(Pinned(old_words.space()));
  difference.set_new_space(Pinned(new_words.space()));
  difference.set_words_added(new_words.words_size() - shared.size());
  difference.set_words_removed(old_words.words_size() - shared.size());
  shared.resize(std::min<size_t>(shared.size(), options.most_frequent));
  difference.set_words_compared(shared.size());

  FIRTH_ASSIGN_OR_RETURN(const WordLists then,
                         NeighborsOf(client, difference.old_space(), shared, options.k));
  FIRTH_ASSIGN_OR_RETURN(const WordLists now,
                         NeighborsOf(client, difference.new_space(), shared, options.k));
  std::vector<v1::WordChange> changes(shared.size());
  for (size_t i = 0; i < shared.size(); ++i) {
    v1::WordChange& change = changes[i];
    change.set_word(shared[i]);
    AddMissing(then[i], now[i], *change.mutable_lost());
    AddMissing(now[i], then[i], *change.mutable_gained());
    change.set_change((change.lost_size() + change.gained_size()) /
                      std::max<double>(1, then[i].size() + now[i].size()));
    difference.set_mean_change(difference.mean_change() + change.change() / shared.size());
  }
  std::ranges::stable_sort(changes, std::greater(), &v1::WordChange::change);
  for (size_t i = 0; i < std::min<size_t>(changes.size(), options.shown) && changes[i].change() > 0;
       ++i)
    *difference.add_changes() = changes[i];
  return difference;
}

}  // namespace firth
