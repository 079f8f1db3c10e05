// Changing a search space's documents without training again.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "lib/search/document_table.h"
#include "lib/space/space.h"

namespace firth {

struct UpdateCounts {
  uint64_t added = 0;
  uint64_t replaced = 0;
  uint64_t deleted = 0;
  uint64_t unknown = 0;    // Ids to delete that no document has.
  uint64_t unchanged = 0;  // Documents that the space already has, just as they are.

  bool changed() const { return added + replaced + deleted > 0; }
};

// Deletes the documents with `deleted_ids`, and then adds `documents`, each in the place of any
// that has its id. They become a new segment, and the other segments only get lists of what was
// deleted from them, so a store can share those with the version before.
//
// As in a log-structured merge tree, the new segment takes in the last ones while they are not much
// larger. So there are at most about log2(documents) segments, and a document is written again
// about as many times.
StatusOr<UpdateCounts> UpdateDocuments(const DocumentTable& documents,
                                       std::span<const std::string> deleted_ids, size_t threads,
                                       Space& space);

}  // namespace firth
