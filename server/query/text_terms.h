#pragma once

#include <string>
#include <vector>

#include "server/query/words.h"

namespace firth {

// The distinct words of a text that have a vector, each weighing its count. Adds to `coverage`.
StatusOr<std::vector<Term>> TermsOf(Call& call, const std::string& text, v1::Coverage& coverage);

// Smooth inverse frequency, a / (a + p(word)) (Arora, Liang and Ma 2017). Without counts, p follows
// from the word's place by Zipf's law, since vector files list frequent words first.
double RarityOf(const Snapshot& snapshot, const Term& term);

// The terms' unit vectors, weighted by rarity and summed, at length 1. Zero if there are no terms.
Probe EmbedTerms(const Snapshot& snapshot, std::vector<Term> terms);

// A word as a search engine has it: a phrase that was learned in training is words with spaces.
std::string AsSearchTerm(const Snapshot& snapshot, WordId word);

}  // namespace firth
