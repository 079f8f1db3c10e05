#include "trainer/search/update.h"

#include <algorithm>

#include <google/protobuf/util/message_differencer.h>

#include "lib/search/collection.h"
#include "trainer/search/segment_writer.h"

namespace firth {
namespace {

using Deletions = std::vector<std::vector<uint32_t>>;  // For each segment.

StatusOr<bool> IsSame(const Document& a, const Document& b) {
  if (a.title != b.title || a.body != b.body) return false;
  FIRTH_ASSIGN_OR_RETURN(const google::protobuf::Struct a_fields, FieldsOf(a));
  FIRTH_ASSIGN_OR_RETURN(const google::protobuf::Struct b_fields, FieldsOf(b));
  return google::protobuf::util::MessageDifferencer::Equals(a_fields, b_fields);
}

// The first of the segments that are written again, together with `fresh` new documents.
size_t FirstMerged(const Collection& collection, const Deletions& deletions, size_t fresh) {
  const auto size_of = [&](size_t place) { return collection.segment(place).documents.size(); };
  const auto live = [&](size_t place) { return size_of(place) - deletions[place].size(); };
  // Deleted documents still cost time, and count towards the idf.
  constexpr size_t kDocumentsPerDeleted = 3;
  size_t first = 0;
  while (first < deletions.size() &&
         deletions[first].size() * kDocumentsPerDeleted < size_of(first))
    ++first;
  for (size_t place = first; place < deletions.size(); ++place) fresh += live(place);
  while (first > 0 && live(first - 1) < 2 * fresh) fresh += live(--first);
  return first;
}

}  // namespace

StatusOr<UpdateCounts> UpdateDocuments(const DocumentTable& documents,
                                       std::span<const std::string> deleted_ids, size_t threads,
                                       Space& space) {
  FIRTH_ASSIGN_OR_RETURN(const Collection collection, Collection::Open(space));
  Deletions deletions;
  for (size_t place = 0; place < collection.segments(); ++place)
    deletions.emplace_back(collection.deleted(place).begin(), collection.deleted(place).end());
  UpdateCounts counts;
  Lexicon handled;
  for (const std::string& id : deleted_ids) {
    if (!handled.Add(id).second || documents.Find(id)) continue;
    const std::optional<DocumentRef> ref = collection.Find(id);
    ++(ref ? counts.deleted : counts.unknown);
    if (ref) deletions[ref->segment].push_back(ref->document);
  }
  DocumentTable::Builder merged;
  for (uint32_t i = 0; i < documents.size(); ++i) {
    Document document = documents[i];
    const std::optional<DocumentRef> old = collection.Find(document.id);
    if (old) {
      FIRTH_ASSIGN_OR_RETURN(const bool same, IsSame(collection[*old], document));
      ++(same ? counts.unchanged : counts.replaced);
      if (same) continue;
      deletions[old->segment].push_back(old->document);
      document.queries = collection[*old].queries;
    }
    counts.added += !old;
    merged.Add(document);
  }
  if (!counts.changed()) return counts;
  for (std::vector<uint32_t>& list : deletions) std::ranges::sort(list);

  v1::SearchRecord& search = *space.record.mutable_search();
  const uint32_t number = search.segments().empty() ? 1 : *search.segments().rbegin() + 1;
  const size_t first_merged = FirstMerged(collection, deletions, merged.size());
  Part lists;
  for (uint32_t place = 0; place < collection.segments(); ++place) {
    const std::string name = SegmentName(search.segments(place));
    if (place < first_merged) {
      lists.Put(name, Array<uint32_t>::Copy(deletions[place]));
      continue;
    }
    for (uint32_t i = 0; i < collection.segment(place).documents.size(); ++i) {
      if (!std::ranges::binary_search(deletions[place], i)) merged.Add(collection[{place, i}]);
    }
    space.parts.erase(name);
  }
  search.mutable_segments()->Truncate(first_merged);
  if (merged.size() > 0) {
    const DocumentTable table = std::move(merged).Finish();
    Analyzer analyzer(collection.language());
    FIRTH_ASSIGN_OR_RETURN(space.parts[SegmentName(number)],
                           WriteSegment(table, SplitIntoPassages(table, analyzer),
                                        collection.model(), space.record, threads));
    search.add_segments(number);
    lists.Put(SegmentName(number), Array<uint32_t>());
  }
  space.parts[kDeletionsPart] = std::move(lists);
  search.set_updates(search.updates() + 1);
  space.record.set_searchable_documents(space.record.searchable_documents() + counts.added -
                                        counts.deleted);
  return counts;
}

}  // namespace firth
