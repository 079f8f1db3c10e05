#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/embed/text_model.h"
#include "lib/index/postings/postings.h"
#include "lib/search/column.h"
#include "lib/search/document_table.h"
#include "lib/search/passages.h"
#include "lib/spelling/speller.h"

namespace firth {

// Some documents with all their indexes, as one immutable part of a space. Thread-safe.
//
// A term is a stem. One that has a vector has its row as its id in every segment. The others, too
// rare or too new, are numbered from the model's size by each segment for itself.
struct Segment {
  struct Title {
    uint64_t hash;
    uint64_t document;
    auto operator<=>(const Title&) const = default;
  };

  static StatusOr<std::unique_ptr<Segment>> Open(const Part& part, size_t kept_fields);

  std::span<const Token> TokensOf(const Passage& passage) const {
    return tokens.subspan(passage.first_token, passage.tokens);
  }
  std::span<const uint32_t> PassagesOf(uint32_t document) const {
    const std::span<const uint32_t> ends = passage_starts.subspan(document, 2);
    return passage_order.subspan(ends[0], ends[1] - ends[0]);
  }

  DocumentTable documents;
  Array<Title> titles;  // Ascending.

  Lexicon words;  // As they were written, most frequent first.
  Array<uint32_t> word_counts;
  Array<TermId> word_terms;
  Lexicon rare_terms;
  Speller speller{words};

  // Passages whose vectors lie near the same centre come together. A small segment has no centres.
  Array<Passage> passages;
  Array<uint32_t> passage_order;   // Their numbers, in the order of the documents.
  Array<uint32_t> passage_starts;  // Where each document's begin in passage_order.
  Array<Token> tokens;             // Of terms.
  Postings postings;
  QuantizedMatrix vectors;
  QuantizedMatrix centers;
  Array<uint32_t> cluster_starts;
  std::vector<Column> columns;
};

inline std::string ColumnName(size_t kept_field) { return "field" + std::to_string(kept_field); }

}  // namespace firth
