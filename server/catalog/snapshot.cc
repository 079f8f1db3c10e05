#include "server/catalog/snapshot.h"

#include <algorithm>

#include "lib/index/approximate/kinds.h"

namespace firth {
namespace {

size_t DefaultTableBytes(const v1::SpaceRecord& record) {
  const size_t vector_bytes =
      record.sparse() ? 0 : record.words() * record.dimension() * sizeof(float);
  return std::max<size_t>(vector_bytes / 8, 32'000'000);
}

}  // namespace

StatusOr<size_t> Snapshot::PrivateBytes(const Store& store, const SpaceRef& ref,
                                        std::optional<size_t> table_bytes) {
  FIRTH_ASSIGN_OR_RETURN(const v1::SpaceRecord record, store.Describe(ref));
  FIRTH_ASSIGN_OR_RETURN(const size_t loaded, store.PrivateBytes(ref));
  const size_t every_list = record.words() * NeighborTable::kDepth * sizeof(WordId);
  const size_t table = table_bytes.value_or(DefaultTableBytes(record));
  // The graph is read in place, but FAISS copies an index of its own.
  const bool copied =
      !record.approximate_index().empty() && record.approximate_index() != kGraphKind;
  FIRTH_ASSIGN_OR_RETURN(const size_t index, copied ? store.PartBytes(ref, kApproximatePart) : 0);
  return loaded + index + std::min(table, 2 * every_list);
}

Snapshot::Snapshot(SpaceRef loaded_ref, Space loaded, std::optional<size_t> table_bytes,
                   size_t threads)
    : ref(std::move(loaded_ref)),
      space(std::make_shared<const Space>(std::move(loaded))),
      index(std::shared_ptr<const Vectors>(space, &space->vectors), space->record.metric(),
            threads),
      documents(std::shared_ptr<const Vectors>(space, &space->documents.vectors), v1::METRIC_COSINE,
                threads),
      speller(words()),
      tokens(space->vocabulary.total()),
      table(scorer(), space->record.metric(),
            table_bytes.value_or(DefaultTableBytes(space->record))) {}

Status Snapshot::OpenCollection() {
  if (!space->record.has_search()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(collection, Collection::Open(*space));
  return OkStatus();
}

const TermFilter& Snapshot::term_filter() const {
  std::call_once(term_filter_made_, [&] { term_filter_.emplace(*space, scorer()); });
  return *term_filter_;
}

}  // namespace firth
