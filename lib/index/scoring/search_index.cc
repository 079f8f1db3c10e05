#include "lib/index/scoring/search_index.h"

#include <algorithm>
#include <cmath>
#include <regex>

#include <faiss/impl/AuxIndexStructures.h>
#include <faiss/impl/DistanceComputer.h>
#include <faiss/impl/FaissException.h>

#include "lib/base/parallel.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

float FaissDistance(double score, v1::Metric metric) {
  return metric == v1::METRIC_EUCLIDEAN ? score * score : score;
}

class ScorerDistances final : public faiss::DistanceComputer {
 public:
  ScorerDistances(const Scorer& scorer, v1::Metric metric) : scorer_(scorer), metric_(metric) {}

  void set_query(const float* x) override { query_ = Probe({x, x + scorer_.dimension()}); }
  float operator()(FaissId row) override { return Distance(query_, row); }
  float symmetric_dis(FaissId a, FaissId b) override { return Distance(scorer_.Row(a), b); }

 private:
  float Distance(const Probe& probe, WordId row) const {
    return FaissDistance(scorer_.Score(probe, row, metric_), metric_);
  }

  const Scorer& scorer_;
  v1::Metric metric_;
  Probe query_;
};

}  // namespace

SearchIndex::SearchIndex(size_t dimension, v1::Metric metric, size_t thread_count)
    : faiss::Index(dimension,
                   metric == v1::METRIC_EUCLIDEAN ? faiss::METRIC_L2 : faiss::METRIC_INNER_PRODUCT),
      threads(thread_count),
      metric_(metric) {}

std::vector<Answer> SearchIndex::Search(std::span<const Query* const> queries) const {
  std::vector<Answer> answers;
  QueryParameters parameters;
  parameters.queries = queries;
  parameters.answers = &answers;
  search(queries.size(), nullptr, 0, nullptr, nullptr, &parameters);
  return answers;
}

// Asks `model` about each vector, and calls take(the vector's place, its hits).
template <typename Take>
void SearchIndex::SearchVectors(FaissId n, const float* x, Query model,
                                const faiss::SearchParameters* params, Take take) const {
  const auto* ours = dynamic_cast<const SearchParameters*>(params);
  model.metric = metric_;
  model.recall = ours != nullptr ? ours->recall.value_or(recall) : recall;
  model.effort = ours != nullptr ? ours->effort : 0;
  model.selector = params != nullptr ? params->sel : nullptr;
  constexpr size_t kQueriesPerPass = 240;
  ParallelFor(threads, n, kQueriesPerPass, [&](size_t begin, size_t end) {
    std::vector<Query> queries;
    std::vector<size_t> places;
    for (size_t i = begin; i < end; ++i) {
      const std::span<const float> values(x + i * d, d);
      if (!simd::AllFinite(values)) continue;
      queries.emplace_back(model).terms.push_back({.values = {values.begin(), values.end()}});
      places.push_back(i);
    }
    for (size_t i = 0; Answer & answer : AnswerAll(PointersTo(queries)))
      take(places[i++], std::move(answer.hits));
  });
}

void SearchIndex::search(FaissId n, const float* x, FaissId k, float* distances, FaissId* labels,
                         const faiss::SearchParameters* params) const {
  if (const auto* given = dynamic_cast<const QueryParameters*>(params)) {
    *given->answers = AnswerAll(given->queries);
    return;
  }
  if (k <= 0) throw faiss::FaissException("k must be at least 1");
  std::fill_n(labels, n * k, -1);
  std::fill_n(distances, n * k, -NearSign(metric_) * HUGE_VALF);
  SearchVectors(n, x, {.k = static_cast<size_t>(k)}, params,
                [&](size_t place, const std::vector<Hit>& hits) {
                  for (size_t at = place * k; const Hit& hit : hits) {
                    distances[at] = FaissDistance(hit.score, metric_);
                    labels[at++] = hit.row;
                  }
                });
}

void SearchIndex::range_search(FaissId n, const float* x, float radius,
                               faiss::RangeSearchResult* result,
                               const faiss::SearchParameters* params) const {
  Query model{.k = SIZE_MAX};
  if (metric_ == v1::METRIC_EUCLIDEAN) {
    model.max_score = std::sqrt(std::max<double>(radius, 0));
  } else {
    model.min_score = radius;
  }
  std::vector<std::vector<Hit>> found(n);
  SearchVectors(n, x, model, params, [&](size_t place, std::vector<Hit> hits) {
    // FAISS leaves out what is on the edge.
    std::erase_if(hits, [&](const Hit& hit) {
      return !(NearSign(metric_) * (FaissDistance(hit.score, metric_) - radius) > 0);
    });
    found[place] = std::move(hits);
  });
  std::ranges::transform(found, result->lims, std::ranges::size);
  result->do_allocation();
  for (size_t at = 0; const std::vector<Hit>& hits : found) {
    for (const Hit& hit : hits) {
      result->distances[at] = FaissDistance(hit.score, metric_);
      result->labels[at++] = hit.row;
    }
  }
}

void SearchIndex::reconstruct(FaissId key, float* values) const {
  if (key < 0 || key >= ntotal) throw faiss::FaissException(fmt::format("no row {}", key));
  std::ranges::copy(scorer().vectors().Row(key), values);
}

faiss::DistanceComputer* SearchIndex::get_distance_computer() const {
  return new ScorerDistances(scorer(), metric_);
}

void SearchIndex::check_compatible_for_merge(const faiss::Index& other) const {
  const auto* ours = dynamic_cast<const SearchIndex*>(&other);
  if (ours == nullptr || ours == this || ours->d != d || ours->metric_ != metric_)
    throw faiss::FaissException("only another index of the same dimension and metric can merge");
}

void SearchIndex::merge_from(faiss::Index& other, FaissId add_id) {
  check_compatible_for_merge(other);
  if (add_id != 0) throw faiss::FaissException("ids are places, so they cannot be shifted");
  AddRowsOf(static_cast<const SearchIndex&>(other));
  other.reset();
}

void SearchIndex::AddRowsOf(const SearchIndex& other) {
  for (FaissId row = 0; row < other.ntotal; ++row) add(1, other.scorer().vectors().Row(row).data());
}

std::string ReasonOf(const std::exception& error) {
  const std::regex origin(R"(^Error in .* at \S+:\d+: (Error: )?('.*' failed: )?)");
  return std::regex_replace(error.what(), origin, "");
}

}  // namespace firth
