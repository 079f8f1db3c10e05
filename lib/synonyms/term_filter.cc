#include "lib/synonyms/term_filter.h"

#include <algorithm>
#include <optional>

#include <absl/container/flat_hash_set.h>

#include "lib/synonyms/companions.h"

namespace firth {

TermFilter::TermFilter(const Space& space, const Scorer& scorer)
    : TermFilter(space, scorer, ChanceCosines(scorer)) {}

TermFilter::TermFilter(const Space& space, const Scorer& scorer, const ChanceCosines& chance)
    : words_(space.vocabulary.words),
      scorer_(scorer),
      evidence_(SynonymEvidence::Of(space)),
      function_words_(space.vocabulary, scorer, evidence_.usage),
      inflections_(words_, scorer, chance),
      near_(chance.Radius(24)),
      somewhat_near_(chance.Radius(64)) {}

bool TermFilter::IsContentWord(WordId word) const {
  const std::string_view text = words_[word];
  return !function_words_.Has(word) && !IsNumber(text) && !HasOuterSign(text) && IsSearchable(text);
}

std::vector<WordId> TermFilter::SynonymsAmong(WordId word, std::span<const Hit> neighbors) const {
  if (!IsContentWord(word)) return {};
  std::vector<WordId> synonyms;
  std::vector<WordId> forms;
  bool only_forms_so_far = true;
  for (const Hit& hit : neighbors) {
    const bool form = inflections_.Relate(words_[word], words_[hit.row]) ||
                      (only_forms_so_far && hit.score >= near_ &&
                       DifferBySpelling(words_[word], words_[hit.row]));
    only_forms_so_far &= form;
    if (!IsContentWord(hit.row)) continue;
    if (form) {
      forms.push_back(hit.row);
    } else if (AreSynonyms(word, hit.row)) {
      synonyms.push_back(hit.row);
    }
  }
  synonyms.insert(synonyms.end(), forms.begin(), forms.end());
  return synonyms;
}

// Function words, such as "can" and "may", are never side by side either.
bool TermFilter::AreSynonyms(WordId a, WordId b) const {
  return evidence_.AreSynonyms(a, b) && !(function_words_.MayHave(a) && function_words_.MayHave(b));
}

bool TermFilter::MeansTheSame(WordId word, WordId candidate) const {
  return word == candidate || inflections_.Relate(words_[word], words_[candidate]) ||
         AreSynonyms(word, candidate);
}

// The bounds are the lowest that did not cost expansion any nDCG on six judged collections.
bool TermFilter::CouldReplace(WordId word, const Probe& vector, WordId candidate) const {
  constexpr double kUsedAlike = 0.4;
  constexpr double kUsedSomewhatAlike = 0.2;
  const double cosine = scorer_.Score(vector, candidate, v1::METRIC_COSINE);
  const std::optional<double> usage = evidence_.usage.Cosine(word, candidate);
  // Vectors alone cannot tell an opposite from a related word, so neither passes.
  if (!usage || DifferByPrefix(words_[word], words_[candidate]))
    return cosine > 0 && cosine >= somewhat_near_;
  return *usage >= (cosine >= near_ ? kUsedSomewhatAlike : kUsedAlike) &&
         !AreCompanions(evidence_.usage, word, candidate);
}

void TermFilter::KeepExpansions(std::span<const WordId> query, std::vector<Hit>& candidates) const {
  absl::flat_hash_set<WordId> synonyms;
  std::erase_if(candidates, [&](const Hit& hit) {
    if (!IsContentWord(hit.row)) return true;
    if (std::ranges::none_of(query, [&](WordId word) { return MeansTheSame(word, hit.row); }))
      return function_words_.MayHave(hit.row);
    synonyms.insert(hit.row);
    return false;
  });
  for (const WordId word : query) {
    const Probe vector = scorer_.Row(word);
    std::erase_if(candidates, [&](const Hit& hit) {
      return !synonyms.contains(hit.row) && CouldReplace(word, vector, hit.row);
    });
  }
}

}  // namespace firth
