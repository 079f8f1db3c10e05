// ListDocuments.
#include <algorithm>

#include "server/query/document_queries.h"
#include "server/query/handlers.h"
#include "server/query/page.h"

namespace firth {
namespace {

void SetVector(const std::vector<float>& values, v1::DocumentEntry& entry) {
  entry.mutable_vector()->mutable_values()->Assign(values.begin(), values.end());
}

// These two return the place of the first document that is left, if one is.
std::optional<size_t> ListFolded(const Documents& documents, const Page& page,
                                 v1::ListDocumentsResponse& response) {
  size_t next = page.first;
  for (; next < documents.ids.size() && next - page.first < page.size; ++next) {
    v1::DocumentEntry& entry = *response.add_documents();
    entry.mutable_id()->assign(documents.ids[next]);
    SetVector(documents.vectors.Row(next), entry);
  }
  return next < documents.ids.size() ? std::optional(next) : std::nullopt;
}

StatusOr<std::optional<size_t>> ListCollection(const Collection& collection, const Page& page,
                                               v1::ListDocumentsResponse& response) {
  // A place is a segment's number and then a document's, in 32 bits each.
  const DocumentRef first{static_cast<uint32_t>(page.first >> 32),
                          static_cast<uint32_t>(page.first)};
  for (auto ref = collection.NextLive(first); ref; ref = collection.NextLive(ref->Following())) {
    if (static_cast<size_t>(response.documents_size()) == page.size)
      return (size_t{ref->segment} << 32) + ref->document;
    v1::DocumentEntry& entry = *response.add_documents();
    entry.mutable_id()->assign(collection[*ref].id);
    FIRTH_ASSIGN_OR_RETURN(*entry.mutable_fields(), FieldsOf(collection[*ref]));
    SetVector(collection.VectorOf(*ref), entry);
  }
  return std::nullopt;
}

}  // namespace

Status Estimate(Cost& cost, const v1::ListDocumentsRequest& request) {
  const Snapshot& snapshot = cost.snapshot();
  const v1::SpaceRecord& record = snapshot.space->record;
  FIRTH_RETURN_IF_ERROR(CheckKeepsDocuments(snapshot));
  FIRTH_ASSIGN_OR_RETURN(const Page page, PageOf(request));
  const size_t count = std::min<size_t>(page.size, record.searchable_documents());
  const size_t values =
      count * (snapshot.collection ? cost.scorer() : snapshot.documents.scorer()).dimension();
  FIRTH_RETURN_IF_ERROR(limits::Check("the values of a reply", values, limits::kValues));
  cost.AddValues(values);
  cost.AddEntries(3.0 * count, count * record.search().most_result_bytes());
  cost.AddRows(1.0 * count * record.corpus_tokens() /
               std::max<size_t>(1, record.corpus_documents()));
  return OkStatus();
}

Status Respond(Call& call, const v1::ListDocumentsRequest& request,
               v1::ListDocumentsResponse& response) {
  const Snapshot& snapshot = call.snapshot();
  FIRTH_ASSIGN_OR_RETURN(const Page page, PageOf(request));
  FIRTH_ASSIGN_OR_RETURN(const std::optional<size_t> next,
                         snapshot.collection
                             ? ListCollection(*snapshot.collection, page, response)
                             : ListFolded(snapshot.space->documents, page, response));
  if (next) response.set_next_page_token(PageToken(snapshot.ref.version, *next));
  return OkStatus();
}

}  // namespace firth
