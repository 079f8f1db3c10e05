// Documents cut into passages, which are what a search compares.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lib/embed/analyzer.h"
#include "lib/search/document_table.h"
#include "lib/space/space.h"

namespace firth {

// A word's or a term's id, plus kJoinedToken if it has no position of its own.
using Token = uint32_t;
constexpr Token kJoinedToken = 1U << 31;
constexpr uint32_t IdOf(Token token) { return token & ~kJoinedToken; }

// Makes tokens of words into tokens of their terms.
inline void ToTerms(std::span<const uint32_t> word_terms, std::span<Token> tokens) {
  for (Token& token : tokens) token = word_terms[IdOf(token)] | (token & kJoinedToken);
}

// Its tokens are those of the title, of a stretch of the body and, in a document's first passage,
// of the queries that chose it. Those last are all joined tokens. Stored.
struct Passage {
  uint64_t first_token;
  uint32_t document;
  uint32_t begin;  // The stretch's bytes in the body.
  uint32_t end;
  uint16_t tokens;
  uint16_t title_tokens;
  uint16_t query_tokens;
  uint16_t length;  // These two count positions.
  uint16_t title_length;
  uint16_t unused;
};
static_assert(sizeof(Passage) == 32);

// These keep a passage's counts within 16 bits, though normalising can make many tokens of a byte.
constexpr size_t kMostTitleBytes = 1000;
constexpr size_t kMostQueryBytes = 2000;
constexpr size_t kMostBodyBytes = 1'000'000'000;

// The same for two texts that differ only in case, spaces and punctuation. 0 for one with no word.
class TitleHash {
 public:
  void Add(const SearchToken& token);
  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

// Passages whose tokens are ids of `words`.
struct Passages {
  // Adds the next document. It gets at least one passage, even if it has no word.
  void Add(const Document& document, Analyzer& analyzer);

  std::span<const Token> TokensOf(const Passage& passage) const {
    return std::span(tokens).subspan(passage.first_token, passage.tokens);
  }

  Vocabulary words;
  std::vector<Passage> list;  // In the order of the documents.
  std::vector<Token> tokens;
  std::vector<uint64_t> titles;  // Each document's TitleHash; without a title, its body's.
};

Passages SplitIntoPassages(const DocumentTable& documents, Analyzer& analyzer);

}  // namespace firth
