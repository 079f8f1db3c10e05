// From what a caller typed to the terms of a query.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/query/call.h"

namespace firth {

using Strings = google::protobuf::RepeatedPtrField<std::string>;
using Matches = google::protobuf::RepeatedPtrField<v1::Match>;

// The request's metric, or else the space's.
StatusOr<v1::Metric> MetricFor(const Call& call, v1::Metric requested);

// The words of a text as the corpus would have had them, phrases joined. For an imported space,
// whose tokenizer is not known, they keep the capitals and punctuation with which FindWord finds
// them.
std::vector<std::string> Tokenize(const Snapshot& snapshot, std::string_view text);

// A word or a prefix in the letters that the space's tokenizer writes, or else in lower case.
std::string Respelled(const Snapshot& snapshot, std::string_view word);

// As typed; else as the space's tokenizer would write it; else normalised and in lower case.
std::optional<WordId> FindWord(const Snapshot& snapshot, const std::string& typed);

// The word's row, or else a vector composed from its n-grams if the space has those.
std::optional<Term> LookUp(Call& call, const std::string& typed);

// As LookUp, and a space that composes words takes several of them as a text. Otherwise NOT_FOUND,
// with close spellings. Under cosine, a zero vector is an error too.
StatusOr<Term> ResolveWord(Call& call, const std::string& typed, v1::Metric metric,
                           v1::Match& match);

// As ResolveWord, but a set that is empty or has an unknown word is INVALID_ARGUMENT.
StatusOr<std::vector<Term>> ResolveSet(Call& call, const Strings& words, v1::Metric metric,
                                       Matches& matches);

// Under cosine, divides the term's weight by its length.
void WeighAsUnit(const Scorer& scorer, v1::Metric metric, Term& term);

// An error if the sum of a query's terms is not finite or, under cosine, zero.
Status CheckDirection(const Probe& probe, v1::Metric metric);

void AddScoredWords(const Lexicon& names, std::span<const Hit> hits,
                    google::protobuf::RepeatedPtrField<v1::ScoredWord>& scored);

// Adds a filter to a query. `unknown` gets the words of its list to choose among that the space
// lacks.
Status ApplyFilter(Call& call, const v1::Filter& filter, Query& query, Strings& unknown);

}  // namespace firth
