#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "firth/v1/space.pb.h"
#include "lib/records/records.h"
#include "lib/search/document_table.h"

namespace firth {

// Gives the queries that chose the document with an id, one to a line.
using QueriesOf = std::function<std::string_view(std::string_view id)>;

struct DocumentCounts {
  uint64_t records = 0;
  uint64_t repeated = 0;      // Records that took the place of an earlier one with their id.
  std::string first_blank;    // The place of the first record with no text.
  std::string first_unnamed;  // The place of the first record of a file that has no id of its own.
};

// Adds the records of `source` to `documents`, and notes the size of their fields in `search`. The
// text field named "title", or else the first of several, is the title.
StatusOr<DocumentCounts> ReadDocuments(RecordSource source, const QueriesOf& queries,
                                       Reporter& reporter, DocumentTable::Builder& documents,
                                       v1::SearchRecord& search);

}  // namespace firth
