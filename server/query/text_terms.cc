#include "server/query/text_terms.h"

#include <cmath>

#include <absl/container/flat_hash_map.h>

#include "server/query/limits.h"

namespace firth {

double RarityOf(const Snapshot& snapshot, const Term& term) {
  constexpr double kSmoothing = 1e-3;
  if (!term.row) return 1;
  const Vocabulary& vocabulary = snapshot.space->vocabulary;
  const double chance = snapshot.tokens > 0
                            ? vocabulary.counts[*term.row] / snapshot.tokens
                            : 1 / ((*term.row + 1) * (std::log(vocabulary.size()) + 0.58));
  return kSmoothing / (kSmoothing + chance);
}

StatusOr<std::vector<Term>> TermsOf(Call& call, const std::string& text, v1::Coverage& coverage) {
  FIRTH_RETURN_IF_ERROR(limits::CheckText(text));
  const Snapshot& snapshot = call.snapshot();
  const std::vector<std::string> tokens = Tokenize(snapshot, text);
  absl::flat_hash_map<absl::string_view, uint32_t> counts(tokens.size());
  for (const std::string& token : tokens) ++counts[token];
  std::vector<Term> terms;
  for (const std::string& token : tokens) {
    const uint32_t count = std::exchange(counts[token], 0);
    if (count == 0) continue;
    std::optional<Term> term = LookUp(call, token);
    if (term && term->row) {
      call.scorer().Prefetch(*term->row);
    } else {
      FIRTH_RETURN_IF_ERROR(call.CheckWanted());
      *(term ? coverage.add_composed_words() : coverage.add_unknown_words()) = token;
    }
    if (!term) continue;
    term->weight = count;
    terms.push_back(*std::move(term));
    coverage.set_known_tokens(coverage.known_tokens() + count);
  }
  return terms;
}

Probe EmbedTerms(const Snapshot& snapshot, std::vector<Term> terms) {
  const Scorer& scorer = snapshot.scorer();
  std::erase_if(terms, [&](const Term& term) { return term.row && scorer.length(*term.row) == 0; });
  for (Term& term : terms) {
    term.weight *= RarityOf(snapshot, term);
    WeighAsUnit(scorer, v1::METRIC_COSINE, term);
  }
  Probe sum = scorer.Sum(terms);
  if (sum.length == 0) return sum;
  for (float& value : sum.values) value /= sum.length;
  return Probe(std::move(sum.values));
}

std::string AsSearchTerm(const Snapshot& snapshot, WordId word) {
  std::string term(snapshot.words()[word]);
  if (snapshot.space->phrases.rules.size() > 0) std::ranges::replace(term, '_', ' ');
  return term;
}

}  // namespace firth
