#include "server/catalog/snapshot.h"

namespace firth {
namespace {

size_t DefaultTableBytes(const Vectors& vectors) {
  const size_t bytes = vectors.dense() ? vectors.rows() * vectors.dimension() * sizeof(float)
                                       : vectors.sparse()->cells.size() * sizeof(Cell);
  return std::max<size_t>(bytes / 8, 32'000'000);
}

}  // namespace

Snapshot::Snapshot(SpaceRef loaded_ref, Space loaded, std::optional<size_t> table_bytes,
                   size_t threads)
    : ref(std::move(loaded_ref)),
      space(std::make_shared<const Space>(std::move(loaded))),
      index(std::shared_ptr<const Vectors>(space, &space->vectors), space->record.metric(),
            threads),
      documents(std::shared_ptr<const Vectors>(space, &space->documents.vectors), v1::METRIC_COSINE,
                threads),
      speller(words()),
      slips(space->vocabulary.words),
      tokens(space->vocabulary.total()),
      table(scorer(), space->record.metric(),
            table_bytes.value_or(DefaultTableBytes(space->vectors))) {}

}  // namespace firth
