// Synonyms: rules for a search engine.
#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include "lib/synonyms/word_shapes.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

// Lucene's parser splits a rule at "=>" and at commas, skips a line that starts with '#', and takes
// any character after a backslash as itself.
std::string SolrEscaped(const std::string& term) {
  return absl::StrReplaceAll(term, {{"\\", "\\\\"}, {",", "\\,"}, {"=", "\\="}, {"#", "\\#"}});
}

size_t SynonymsWanted(const v1::SynonymsRequest& request) {
  return request.k() == 0 ? 5 : request.k();
}

size_t NeighborsToSearch(const v1::SynonymsRequest& request) {
  return std::max(SynonymsWanted(request), request.unfiltered() ? 0 : TermFilter::kNeighbors);
}

std::vector<WordId> SearchableAmong(const Lexicon& words, std::span<const Hit> hits) {
  std::vector<WordId> searchable;
  for (const Hit& hit : hits) {
    if (IsSearchable(words[hit.row])) searchable.push_back(hit.row);
  }
  return searchable;
}

}  // namespace

Status Estimate(Cost& cost, const v1::SynonymsRequest& request) {
  FIRTH_RETURN_IF_ERROR(limits::Check("k", request.k(), limits::kSynonyms));
  FIRTH_RETURN_IF_ERROR(cost.AddSet(request.words()));
  const size_t words = request.words_size();
  const size_t listed = request.filter().exclude_size() + request.filter().among().words_size();
  FIRTH_RETURN_IF_ERROR(limits::Check("words times the words of the filter", words * listed,
                                      100 * limits::kFilterWords));
  cost.AddFilter(request.filter());
  // Each word's query has its own copy of the filter.
  cost.AddBytes(2.0 * sizeof(WordId) * words * listed);
  cost.AddScans(cost.scorer(), words, NeighborsToSearch(request));
  cost.AddEntries(words * SynonymsWanted(request));
  return OkStatus();
}

Status Respond(Call& call, const v1::SynonymsRequest& request, v1::SynonymsResponse& response) {
  const Snapshot& snapshot = call.snapshot();
  // The filter goes by ranks, so it needs no bound on cosines, whose scale differs between models.
  Query shared{.k = NeighborsToSearch(request), .min_score = request.unfiltered() ? 0.7 : 1e-6};
  Strings unknown;
  FIRTH_RETURN_IF_ERROR(ApplyFilter(call, request.filter(), shared, unknown));
  Matches matches;
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Term> terms,
                         ResolveSet(call, request.words(), v1::METRIC_DOT, matches));
  std::vector<Query> queries;
  for (const Term& term : terms) {
    if (!term.row || call.scorer().length(*term.row) == 0 ||
        !IsSearchable(snapshot.words()[*term.row]) ||
        std::ranges::binary_search(shared.excluded, *term.row))
      continue;
    Query& query = queries.emplace_back(shared);
    query.terms = {term};
    query.excluded.insert(std::ranges::lower_bound(query.excluded, *term.row), *term.row);
  }
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Answer> answers, call.Search(queries));
  for (size_t i = 0; i < queries.size(); ++i) {
    const WordId word = queries[i].terms[0].row.value_or(0);
    std::vector<WordId> synonyms =
        request.unfiltered() ? SearchableAmong(snapshot.words(), answers[i].hits)
                             : snapshot.term_filter().SynonymsAmong(word, answers[i].hits);
    if (synonyms.empty()) continue;
    synonyms.resize(std::min(synonyms.size(), SynonymsWanted(request)));
    std::vector<std::string> escaped = {SolrEscaped(AsSearchTerm(snapshot, word))};
    for (const WordId synonym : synonyms)
      escaped.push_back(SolrEscaped(AsSearchTerm(snapshot, synonym)));
    response.add_rules(fmt::format("{} => {}", escaped[0], fmt::join(escaped, ", ")));
  }
  return OkStatus();
}

}  // namespace firth
