// ExpandQuery: terms to add to a query in a search engine.
#include <algorithm>
#include <cmath>
#include <vector>

#include "server/query/document_expansion.h"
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
  // Weights fade toward the first word left out. Twenty add up to a quarter of the query's own
  // content: on six judged collections, more than that harmed some.
  const double edge = candidates.size() > wanted ? 0.9 * candidates[wanted].weight : 0;
  candidates.resize(std::min(candidates.size(), wanted));
  double total = 0;
  for (Candidate& candidate : candidates) total += candidate.weight -= edge;
  const double scale = 0.25 * std::pow(candidates.size() / 20.0, 0.4) * content / total;
  for (Candidate& candidate : candidates)
    candidate.weight = std::min(1.0, scale * candidate.weight);
  return candidates;
}

// A word that was composed from its n-grams, such as a misspelt one, counts as the candidate that
// is nearest to it.
std::vector<WordId> WordsMeant(const Scorer& scorer, const std::vector<Term>& terms,
                               const std::vector<Hit>& nearest) {
  std::vector<WordId> words;
  for (const Term& term : terms) {
    if (term.row) {
      words.push_back(*term.row);
    } else if (!nearest.empty()) {
      const Probe vector = scorer.VectorOf(term);
      const auto cosine = [&](const Hit& hit) {
        return scorer.Score(vector, hit.row, v1::METRIC_COSINE);
      };
      words.push_back(std::ranges::max(nearest, {}, cosine).row);
    }
  }
  return words;
}

}  // namespace

Status Estimate(Cost& cost, const v1::ExpandQueryRequest& request) {
  FIRTH_RETURN_IF_ERROR(limits::Check("k", request.k(), limits::kExpansions));
  if (cost.snapshot().collection) {
    AddDocumentExpansionCost(cost, request);
    return OkStatus();
  }
  const size_t candidates = std::max<size_t>(200, 2 * request.k());
  cost.AddText(request.query());
  cost.AddFilter(request.filter());
  cost.AddScans(cost.scorer(), 1, candidates);
  // Each candidate is scored against each word of the query, to filter it and to weigh it.
  cost.AddRows(2 * candidates * (request.query().size() / 6.0 + 1));
  cost.AddEntries(candidates);
  return OkStatus();
}

Status Respond(Call& call, const v1::ExpandQueryRequest& request,
               v1::ExpandQueryResponse& response) {
  const size_t wanted = request.k() == 0 ? 20 : request.k();
  if (call.snapshot().collection) return ExpandFromDocuments(call, request, wanted, response);
  std::vector<Query> queries(1);
  Query& query = queries[0];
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
  FIRTH_ASSIGN_OR_RETURN(std::vector<Answer> answers, call.Search(queries));
  std::vector<Hit>& nearest = answers[0].hits;
  if (!request.unfiltered())
    call.snapshot().term_filter().KeepExpansions(WordsMeant(call.scorer(), terms, nearest),
                                                 nearest);
  for (const Candidate& candidate : ChooseExpansions(call.snapshot(), terms, nearest, wanted)) {
    v1::Expansion& expansion = *response.add_terms();
    expansion.set_term(AsSearchTerm(call.snapshot(), candidate.hit.row));
    expansion.set_score(candidate.hit.score);
    expansion.set_weight(candidate.weight);
  }
  return OkStatus();
}

}  // namespace firth
