#include "lib/index/scoring/search_index.h"

#include <algorithm>
#include <stdexcept>

#include "lib/base/parallel.h"

namespace firth {

SearchIndex::SearchIndex(size_t dimension, v1::Metric metric, size_t thread_count)
    : faiss::Index(dimension,
                   metric == v1::METRIC_EUCLIDEAN ? faiss::METRIC_L2 : faiss::METRIC_INNER_PRODUCT),
      threads(thread_count),
      metric_(metric) {}

void SearchIndex::search(FaissId n, const float* x, FaissId k, float* distances, FaissId* labels,
                         const faiss::SearchParameters* params) const {
  if (params != nullptr) throw std::invalid_argument("firth's indexes take no search parameters");
  const bool euclidean = metric_ == v1::METRIC_EUCLIDEAN;
  std::fill_n(labels, n * k, -1);
  std::fill_n(distances, n * k, euclidean ? HUGE_VALF : -HUGE_VALF);
  constexpr size_t kQueriesPerPass = 240;
  ParallelFor(threads, n, kQueriesPerPass, [&](size_t begin, size_t end) {
    std::vector<Query> queries(end - begin, {.metric = metric_, .k = static_cast<size_t>(k)});
    for (size_t i = begin; i < end; ++i) {
      queries[i - begin].terms = {{.values = {x + i * d, x + (i + 1) * d}}};
    }
    for (size_t i = begin; const Answer& answer : Search(PointersTo(queries))) {
      for (size_t at = i++ * k; const Hit& hit : answer.hits) {
        distances[at] = euclidean ? hit.score * hit.score : hit.score;
        labels[at++] = hit.row;
      }
    }
  });
}

}  // namespace firth
