#include "lib/search/segment.h"

namespace firth {

StatusOr<std::unique_ptr<Segment>> Segment::Open(const Part& part, size_t kept_fields) {
  auto segment = std::make_unique<Segment>();
  FIRTH_ASSIGN_OR_RETURN(segment->documents, DocumentTable::Open(part));
  FIRTH_ASSIGN_OR_RETURN(segment->titles, part.Get<Title>("titles"));
  FIRTH_ASSIGN_OR_RETURN(segment->words, part.GetLexicon("words"));
  FIRTH_ASSIGN_OR_RETURN(segment->word_counts, part.Get<uint32_t>("word_counts"));
  FIRTH_ASSIGN_OR_RETURN(segment->word_terms, part.Get<TermId>("word_terms"));
  FIRTH_ASSIGN_OR_RETURN(segment->rare_terms, part.GetLexicon("rare_terms"));
  FIRTH_ASSIGN_OR_RETURN(segment->passages, part.Get<Passage>("passages"));
  FIRTH_ASSIGN_OR_RETURN(segment->passage_order, part.Get<uint32_t>("passage_order"));
  FIRTH_ASSIGN_OR_RETURN(segment->passage_starts, part.Get<uint32_t>("passage_starts"));
  FIRTH_ASSIGN_OR_RETURN(segment->tokens, part.Get<Token>("tokens"));
  FIRTH_ASSIGN_OR_RETURN(segment->postings, Postings::Open(part));
  FIRTH_ASSIGN_OR_RETURN(segment->vectors, QuantizedMatrix::Open(part, "vectors"));
  FIRTH_ASSIGN_OR_RETURN(segment->centers, QuantizedMatrix::Open(part, "centers"));
  FIRTH_ASSIGN_OR_RETURN(segment->cluster_starts, part.Get<uint32_t>("cluster_starts"));
  for (size_t field = 0; field < kept_fields; ++field) {
    FIRTH_ASSIGN_OR_RETURN(segment->columns.emplace_back(), Column::Open(part, ColumnName(field)));
  }
  return segment;
}

}  // namespace firth
