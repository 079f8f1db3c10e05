#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "firth/v1/service.pb.h"
#include "lib/search/collection.h"

namespace firth {

// Which documents may be results, and how they are found.
struct SearchScope {
  v1::SearchMode mode = v1::SEARCH_MODE_UNSPECIFIED;
  std::vector<FieldTest> where;
  std::vector<DocumentRef> excluded;
  // Otherwise a large collection is searched only in the clusters nearest to the query and by its
  // rarer terms. Keywords alone are always exact.
  bool exhaustive = false;
};

// Which passages of one segment may be results.
class SegmentScope {
 public:
  SegmentScope(const Collection& collection, uint32_t place, const SearchScope& scope);

  bool Passes(uint32_t passage) const { return open_ || PassesEach(passage); }

 private:
  bool PassesEach(uint32_t passage) const;

  const std::vector<bool>& deleted_;
  std::vector<std::pair<const Column*, Column::Codes>> tests_;
  std::vector<uint32_t> excluded_;
  bool open_;
};

}  // namespace firth
