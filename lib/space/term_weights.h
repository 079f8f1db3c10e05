#pragma once

#include <cmath>
#include <vector>

#include "firth/v1/space.pb.h"

namespace firth {

// Whether a weighting is LocalWeight(count) times a weight for the word, so that it can also be
// applied to a text that was not in the corpus.
inline bool IsTermWeighting(v1::Weighting weighting) {
  return weighting != v1::WEIGHTING_PMI && weighting != v1::WEIGHTING_PPMI &&
         weighting != v1::WEIGHTING_TSCORE;
}

// BM25 saturates a document's counts, by its length, but takes a query's as they are.
inline double LocalWeight(v1::Weighting weighting, double count) {
  if (weighting == v1::WEIGHTING_BM25) return count;
  if (weighting == v1::WEIGHTING_NONE || weighting == v1::WEIGHTING_TFIDF) return count;
  return weighting == v1::WEIGHTING_LOG_TFIDF ? std::log10(1 + count) : std::log(1 + count);
}

// Each of a space's singular values to a power; a zero one stays zero.
inline std::vector<double> SingularPowers(const v1::SpaceRecord& record, double exponent) {
  std::vector<double> powers(record.singular_values().begin(), record.singular_values().end());
  for (double& value : powers) value = value > 0 ? std::pow(value, exponent) : 0;
  return powers;
}

}  // namespace firth
