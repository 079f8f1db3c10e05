#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/embed/text_encoder.h"
#include "lib/search/collection.h"

namespace firth {

// The id of a query's term in a segment that lacks it.
constexpr TermId kAbsentTerm = kJoinedToken - 1;

struct QueryTerm {
  std::string stem;
  std::optional<WordId> row;
  float bm25_weight = 0;  // Its count times its idf.
  // That times the root of its salience, and scaled so that the terms' weights have length 1. A
  // passage's score then means about the same for a short query and a long one.
  float weight = 0;
  bool joined = true;  // It is only another form of some of the other terms.
};

// What a search knows of a text.
struct TextQuery {
  // A longer text keeps its heaviest terms. All of them make its vector.
  static constexpr size_t kMostTerms = 256;

  // Each term's id in a segment.
  std::vector<TermId> IdsIn(const Segment& segment, const TextModel& model) const;

  std::vector<QueryTerm> terms;
  std::vector<std::pair<uint16_t, uint16_t>> neighbors;  // Terms that stand side by side.
  std::vector<float> vector;                             // Empty if no term has a row.
  std::vector<uint64_t> titles;  // The TitleHash as typed, and as corrected.

  std::string corrected;  // Empty unless a word was respelt.
  WordCoverage coverage;  // As it was typed.
};

struct QueryOptions {
  bool verbatim = false;                 // Respells nothing.
  const Lexicon* other_stems = nullptr;  // Known too, though no document has them.
};

// A word that no document has is taken for a slip if one that they have is spelt nearly the same.
TextQuery ParseQuery(const Collection& collection, Analyzer& analyzer, std::string_view text,
                     const QueryOptions& options = {});

// The same for a document, by its start and its vector.
TextQuery QueryLike(const Collection& collection, Analyzer& analyzer, DocumentRef ref);

}  // namespace firth
