#include "lib/index/factory/factory_string.h"

#include <regex>
#include <utility>

#include <absl/strings/match.h>
#include <faiss/Index2Layer.h>
#include <faiss/IndexAdditiveQuantizer.h>
#include <faiss/IndexIDMap.h>
#include <faiss/IndexIVF.h>
#include <faiss/IndexLattice.h>
#include <faiss/IndexNSG.h>
#include <faiss/IndexPreTransform.h>
#include <faiss/IndexRefine.h>
#include <faiss/IndexRowwiseMinMax.h>
#include <faiss/index_factory.h>

#include "lib/base/rounding.h"
#include "lib/index/scoring/search_index.h"

namespace firth {
namespace {

using FaissIndex = std::unique_ptr<faiss::Index>;

Status Refuse(const std::string& description, const std::string& reason) {
  return Invalid("cannot make the FAISS index \"{}\": {}", description, reason);
}

// FAISS divides by these numbers, or allocates as much as they say, without looking at them.
Status CheckNumbers(const std::string& description) {
  constexpr size_t kLongest = 200;
  if (description.size() > kLongest)
    return Invalid("a FAISS factory string may have at most {} characters", kLongest);
  for (const auto& [pattern, reason] :
       {std::pair{R"([A-Za-z_+]0+(?![0-9.]))", "a size is 0"},
        {R"((HNSW|NSG)0*1(?![0-9]))", "a graph needs at least 2 links"},
        {R"([0-9]{7}|IMI2x(?!(10|11|[0-9])(?![0-9])))",
         "it may have up to 999999 lists, or IMI2x11"},
        {R"((HNSW|NSG)[0-9]{4})", "a graph may have up to 999 links"},
        {R"((PCA[WR]*|RR|ITQ|Pad|OPQ[0-9]+_)([0-9]{6}|[2-9][0-9]{4}))",
         "a transform may give up to 19999 dimensions"},
        {R"((PQ|,RQ|^RQ|,LSQ|^LSQ)[0-9]+x(?!(1[0-6]|[0-9])(?![0-9])))",
         "a quantizer may have up to 16 bits"}}) {
    if (std::regex_search(description, std::regex(pattern))) return Refuse(description, reason);
  }
  return OkStatus();
}

FaissIndex WithoutRefinementOrIds(FaissIndex index) {
  const auto take = [](faiss::Index*& inner) {
    return WithoutRefinementOrIds(FaissIndex(std::exchange(inner, nullptr)));
  };
  if (auto* refine = dynamic_cast<faiss::IndexRefine*>(index.get()))
    return take(refine->base_index);
  if (auto* map = dynamic_cast<faiss::IndexIDMap*>(index.get())) return take(map->index);
  if (auto* transformed = dynamic_cast<faiss::IndexPreTransform*>(index.get()))
    transformed->index = take(transformed->index).release();
  return index;
}

// The factory accepts these, and they fail only when they are trained or searched.
Status CheckUsable(faiss::Index& index, faiss::MetricType metric) {
  if (const auto* transformed = dynamic_cast<const faiss::IndexPreTransform*>(&index)) {
    for (const faiss::VectorTransform* step : transformed->chain) {
      if (dynamic_cast<const faiss::PCAMatrix*>(step) != nullptr && step->d_out > step->d_in)
        return Invalid("PCA cannot make {} dimensions of {}", step->d_out, step->d_in);
    }
  }
  const faiss::Index* inner = &InnerIndex(index);
  if (dynamic_cast<const faiss::AdditiveCoarseQuantizer*>(inner) != nullptr ||
      dynamic_cast<const faiss::Index2Layer*>(inner) != nullptr ||
      dynamic_cast<const faiss::IndexLattice*>(inner) != nullptr ||
      dynamic_cast<const faiss::IndexRowwiseMinMaxBase*>(inner) != nullptr)
    return Invalid("it can only encode vectors, and not search them");
  if (const auto* ivf = dynamic_cast<const faiss::IndexIVF*>(inner))
    FIRTH_RETURN_IF_ERROR(CheckEnoughVectors(*ivf->quantizer, ivf->nlist));
  return inner->metric_type == metric ? OkStatus() : Invalid("it cannot rank by dot product");
}

StatusOr<FaissIndex> CallFactory(const std::string& description, size_t dimension,
                                 faiss::MetricType metric) try {
  FaissIndex index = WithoutRefinementOrIds(
      FaissIndex(faiss::index_factory(dimension, description.c_str(), metric)));
  FIRTH_RETURN_IF_ERROR(CheckUsable(*index, metric));
  return index;
} catch (const std::exception& error) {
  return Invalid("{}", ReasonOf(error));
}

// Both of FAISS's metrics rank unit vectors as cosines do. With inner products, an IVF needs one
// table of a quantizer's scores for a query and not one for each list. But some indexes lack them,
// and a transform that takes out the mean changes their order.
std::vector<faiss::MetricType> MetricsFor(const std::string& description, v1::Metric metric) {
  if (metric == v1::METRIC_DOT) return {faiss::METRIC_INNER_PRODUCT};
  if (metric == v1::METRIC_EUCLIDEAN || absl::StrContains(description, "PCA") ||
      absl::StrContains(description, "ITQ"))
    return {faiss::METRIC_L2};
  return {faiss::METRIC_INNER_PRODUCT, faiss::METRIC_L2};
}

}  // namespace

StatusOr<FaissIndex> MakeFaissIndex(const std::string& description, size_t dimension,
                                    v1::Metric metric) {
  FIRTH_RETURN_IF_ERROR(CheckNumbers(description));
  std::vector<std::string> spellings = {description};
  if (std::smatch pq; std::regex_search(description, pq, std::regex("PQ([0-9]+)"))) {
    const size_t padded = RoundUp(dimension, std::stoul(pq[1]));
    if (padded < 2 * dimension) spellings.push_back(fmt::format("Pad{},{}", padded, description));
  }
  Status first_error;
  for (const std::string& spelling : spellings) {
    for (const faiss::MetricType type : MetricsFor(description, metric)) {
      StatusOr<FaissIndex> index = CallFactory(spelling, dimension, type);
      if (index.ok()) return index;
      first_error.Update(index.status());
    }
  }
  return Refuse(description, MessageOf(first_error));
}

Status CheckFactorySyntax(const std::string& description) {
  FIRTH_RETURN_IF_ERROR(CheckNumbers(description));
  // The factory is FAISS's only parser. Its other complaints may not hold for the true dimension.
  constexpr size_t kAnyDimension = 64;
  const Status made = CallFactory(description, kAnyDimension, faiss::METRIC_L2).status();
  const std::string reason = MessageOf(made);
  const bool certain =
      std::regex_search(reason, std::regex("could not parse|unbalanced|only encode|NSG needs"));
  return certain ? Refuse(description, reason) : OkStatus();
}

Status CheckEnoughVectors(const faiss::Index& index, size_t count) {
  constexpr size_t kNsgSample = 100;
  if (dynamic_cast<const faiss::IndexNSG*>(&index) == nullptr || count > kNsgSample)
    return OkStatus();
  return Invalid("an NSG needs more than {} vectors, and would have {}", kNsgSample, count);
}

faiss::Index& InnerIndex(faiss::Index& index) {
  const auto* transformed = dynamic_cast<const faiss::IndexPreTransform*>(&index);
  return transformed != nullptr ? InnerIndex(*transformed->index) : index;
}

}  // namespace firth
