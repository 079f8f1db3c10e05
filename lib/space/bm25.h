// BM25 (Robertson and Zaragoza 2009), with Lucene's constants and its form of the idf.
#pragma once

#include <cmath>

namespace firth::bm25 {

constexpr float kK1 = 1.2F;
constexpr float kB = 0.75F;
// What Saturation approaches as the count grows.
constexpr float kCeiling = kK1 + 1;

inline double Idf(double documents, double documents_with_term) {
  return std::log(1 + (documents - documents_with_term + 0.5) / (documents_with_term + 0.5));
}

// A term's weight in a document, before the idf. `relative_length` is 1 for an average document.
inline float Saturation(float count, float relative_length) {
  return kCeiling * count / (count + kK1 * (1 - kB + kB * relative_length));
}

}  // namespace firth::bm25
