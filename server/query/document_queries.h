// From a request about documents to a search of a collection.
#pragma once

#include <string>
#include <vector>

#include "lib/search/text_query.h"
#include "server/query/call.h"
#include "server/query/cost.h"

namespace firth {

using Conditions = google::protobuf::RepeatedPtrField<v1::Condition>;

Status NoSuchDocument(const Snapshot& snapshot, const std::string& id);
// FAILED_PRECONDITION unless the space has documents of either kind.
Status CheckKeepsDocuments(const Snapshot& snapshot);

// By default, a document that scores 0 is no result.
inline double MinScoreOf(const v1::SearchDocumentsRequest& request) {
  return request.has_min_score() ? request.min_score() : 1e-9;
}

// Adds to `coverage` and to the call's usage.
void AddCoverage(Call& call, const WordCoverage& found, v1::Coverage& coverage);

// ParseQuery, within the limit on texts, and AddCoverage.
StatusOr<TextQuery> ParseText(Call& call, Analyzer& analyzer, const std::string& text,
                              const QueryOptions& options, v1::Coverage& coverage);

// An error names the kept fields, or the part of a condition that is wrong.
StatusOr<std::vector<FieldTest>> TestsOf(const Snapshot& snapshot, const Conditions& conditions);

// Parsing a text of so many bytes, and ranking so many passages closely for it.
void AddRankingCost(Cost& cost, size_t query_bytes, double passages, double tokens);
// That, and finding the candidates in the collection.
void AddSearchCost(Cost& cost, size_t query_bytes, bool exhaustive, size_t conditions = 0);

}  // namespace firth
