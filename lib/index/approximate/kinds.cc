#include "lib/index/approximate/kinds.h"

#include "lib/index/factory/factory_index.h"
#include "lib/index/factory/factory_string.h"
#include "lib/index/graph/graph_index.h"

namespace firth {

Status CheckIndexKind(const std::string& kind, std::optional<size_t> dimension, v1::Metric metric) {
  if (kind == kGraphKind) return OkStatus();
  return dimension ? MakeFaissIndex(kind, *dimension, metric).status() : CheckFactorySyntax(kind);
}

std::unique_ptr<ApproximateIndex> MakeApproximateIndex(const std::string& kind,
                                                       const ExactIndex& exact, size_t threads) {
  if (kind == kGraphKind) return std::make_unique<GraphIndex>(exact, threads);
  return std::make_unique<FactoryIndex>(exact, kind, threads);
}

StatusOr<std::optional<double>> AddApproximateIndex(Space& space, size_t threads) {
  space.parts.erase(kApproximatePart);
  const std::string& kind = space.record.approximate_index();
  if (kind.empty()) return std::nullopt;
  if (space.vectors.is_sparse()) return Invalid("only a dense space can have an approximate index");
  const ExactIndex exact({std::shared_ptr<void>(), &space.vectors}, space.record.metric(), threads);
  const std::unique_ptr<ApproximateIndex> index = MakeApproximateIndex(kind, exact, threads);
  FIRTH_RETURN_IF_ERROR(index->Build());
  Part part;
  index->Save(part);
  if (part.arrays().empty()) return std::nullopt;
  space.parts[kApproximatePart] = std::move(part);
  return index->best_recall();
}

}  // namespace firth
