// ExpandQuery and Synonyms: terms for a search engine.
#include <algorithm>
#include <cmath>

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include "lib/text/tokenizer.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

struct Candidate {
  Hit hit;
  double weight;
};

// Of the words near the whole query, the best are also near one of its content words, and common
// enough for their vectors to be trusted: merit = both cosines times ln(1 + count).
std::vector<Candidate> ChooseExpansions(const Snapshot& snapshot, const std::vector<Term>& terms,
                                        const std::vector<Hit>& nearest, size_t wanted) {
  std::vector<double> closest(nearest.size(), -HUGE_VAL);
  double content = 0;
  for (const Term& term : terms) {
    const double weight = term.weight * RarityOf(snapshot, term);
    content += weight;
    if (weight <= 0.5) continue;
    const Probe word = snapshot.scorer().VectorOf(term);
    for (size_t i = 0; i < nearest.size(); ++i)
      closest[i] =
          std::max(closest[i], snapshot.scorer().Score(word, nearest[i].row, v1::METRIC_COSINE));
  }
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < nearest.size(); ++i) {
    const double trust =
        std::log1p(std::max<uint64_t>(1, snapshot.space->vocabulary.counts[nearest[i].row]));
    const double merit = std::max(0.0, nearest[i].score) *
                         (std::isinf(closest[i]) ? nearest[i].score : closest[i]) * trust;
    candidates.push_back({nearest[i], std::max(1e-9, merit)});
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);
  // Weights fade toward the first word left out. Twenty add up to 0.7 of the query's own content.
  const double edge = candidates.size() > wanted ? 0.9 * candidates[wanted].weight : 0;
  candidates.resize(std::min(candidates.size(), wanted));
  double total = 0;
  for (Candidate& candidate : candidates) total += candidate.weight -= edge;
  const double scale = 0.7 * std::pow(candidates.size() / 20.0, 0.4) * content / total;
  for (Candidate& candidate : candidates)
    candidate.weight = std::min(1.0, scale * candidate.weight);
  return candidates;
}

// Lucene's parser splits a rule at "=>" and at commas, skips a line that starts with '#', and takes
// any character after a backslash as itself.
std::string SolrEscaped(const std::string& term) {
  return absl::StrReplaceAll(term, {{"\\", "\\\\"}, {",", "\\,"}, {"=", "\\="}, {"#", "\\#"}});
}

}  // namespace

Status Estimate(Cost& cost, const v1::ExpandQueryRequest& request) {
  FIRTH_RETURN_IF_ERROR(limits::Check("k", request.k(), limits::kExpansions));
  const size_t candidates = std::max<size_t>(200, 2 * request.k());
  cost.AddText(request.query());
  cost.AddFilter(request.filter());
  cost.AddScans(cost.scorer(), 1, candidates);
  // Each candidate is scored against each word of the query.
  cost.AddRows(candidates * (request.query().size() / 6.0 + 1));
  cost.AddEntries(candidates);
  return OkStatus();
}

Status Respond(Call& call, const v1::ExpandQueryRequest& request,
               v1::ExpandQueryResponse& response) {
  std::vector<Query> queries(1);
  Query& query = queries[0];
  const size_t wanted = request.k() == 0 ? 20 : request.k();
  query.k = std::max<size_t>(200, 2 * wanted);
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Term> terms,
                         TermsOf(call, request.query(), *response.mutable_coverage()));
  for (const Term& term : terms) {
    if (term.row) query.excluded.push_back(*term.row);
  }
  query.min_score = 1e-6;
  FIRTH_RETURN_IF_ERROR(
      ApplyFilter(call, request.filter(), query, *response.mutable_unknown_words()));
  Probe whole = EmbedTerms(call.snapshot(), terms);
  if (whole.length == 0) return OkStatus();
  query.terms = {{.values = std::move(whole.values)}};
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Answer> answers, call.Search(queries));
  for (const Candidate& candidate :
       ChooseExpansions(call.snapshot(), terms, answers[0].hits, wanted)) {
    v1::Expansion& expansion = *response.add_terms();
    expansion.set_term(AsSearchTerm(call.snapshot(), candidate.hit.row));
    expansion.set_score(candidate.hit.score);
    expansion.set_weight(candidate.weight);
  }
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::SynonymsRequest& request) {
  FIRTH_RETURN_IF_ERROR(limits::Check("k", request.k(), limits::kSynonyms));
  FIRTH_RETURN_IF_ERROR(cost.AddSet(request.words()));
  const size_t words = request.words_size();
  const size_t listed = request.filter().exclude_size() + request.filter().among().words_size();
  FIRTH_RETURN_IF_ERROR(limits::Check("words times the words of the filter", words * listed,
                                      100 * limits::kFilterWords));
  const size_t k = std::max<size_t>(5, request.k());
  cost.AddFilter(request.filter());
  // Each word's query has its own copy of the filter.
  cost.AddBytes(2.0 * sizeof(WordId) * words * listed);
  cost.AddScans(cost.scorer(), words, k);
  cost.AddEntries(words * k);
  return OkStatus();
}

Status Respond(Call& call, const v1::SynonymsRequest& request, v1::SynonymsResponse& response) {
  Query shared{.k = request.k() == 0 ? 5 : request.k(), .min_score = 0.7};
  Strings unknown;
  FIRTH_RETURN_IF_ERROR(ApplyFilter(call, request.filter(), shared, unknown));
  Matches matches;
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Term> terms,
                         ResolveSet(call, request.words(), v1::METRIC_DOT, matches));
  // An engine refuses a whole file for one term that its analyser reduces to nothing.
  Tokenizer analyser(v1::TOKENIZER_UNICODE);
  const auto searchable = [&](WordId word) {
    return !analyser.Split(call.snapshot().words()[word]).empty();
  };
  std::vector<Query> queries;
  for (const Term& term : terms) {
    if (!term.row || call.scorer().length(*term.row) == 0 || !searchable(*term.row) ||
        std::ranges::binary_search(shared.excluded, *term.row))
      continue;
    Query& query = queries.emplace_back(shared);
    query.terms = {term};
    query.excluded.insert(std::ranges::lower_bound(query.excluded, *term.row), *term.row);
  }
  FIRTH_ASSIGN_OR_RETURN(const std::vector<Answer> answers, call.Search(queries));
  for (size_t i = 0; i < queries.size(); ++i) {
    std::vector<std::string> words = {
        SolrEscaped(AsSearchTerm(call.snapshot(), queries[i].terms[0].row.value_or(0)))};
    for (const Hit& hit : answers[i].hits) {
      if (searchable(hit.row)) words.push_back(SolrEscaped(AsSearchTerm(call.snapshot(), hit.row)));
    }
    if (words.size() > 1)
      response.add_rules(fmt::format("{} => {}", words[0], fmt::join(words, ", ")));
  }
  return OkStatus();
}

}  // namespace firth
