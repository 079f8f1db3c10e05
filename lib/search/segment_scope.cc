#include "lib/search/segment_scope.h"

#include <algorithm>

namespace firth {

SegmentScope::SegmentScope(const Collection& collection, uint32_t place, const SearchScope& scope)
    : deleted_(collection.deleted_passages(place)) {
  const Segment& segment = collection.segment(place);
  for (const FieldTest& test : scope.where) {
    const Column& column = segment.columns[test.column];
    tests_.emplace_back(&column, column.CodesFor(test));
  }
  for (const DocumentRef ref : scope.excluded) {
    if (ref.segment != place) continue;
    for (const uint32_t passage : segment.PassagesOf(ref.document)) excluded_.push_back(passage);
  }
  std::ranges::sort(excluded_);
  open_ = deleted_.empty() && tests_.empty() && excluded_.empty();
}

bool SegmentScope::PassesEach(uint32_t passage) const {
  if (!deleted_.empty() && deleted_[passage]) return false;
  for (const auto& [column, codes] : tests_) {
    if (!column->Passes(passage, codes)) return false;
  }
  return !std::ranges::binary_search(excluded_, passage);
}

}  // namespace firth
