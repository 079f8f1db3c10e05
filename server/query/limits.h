// What one call may ask for. Past a limit it gets INVALID_ARGUMENT before any work is done.
#pragma once

#include <cstddef>
#include <string_view>

#include "lib/base/status.h"

namespace firth::limits {

constexpr size_t kRequestBytes = size_t{32} << 20;
// Escaping bytes that are not UTF-8 can make a stored word four times as long as it was.
constexpr size_t kWordBytes = 4000;
constexpr size_t kTextBytes = 1'000'000;
constexpr size_t kNeighbors = 10'000;
constexpr size_t kExpansions = 1000;
constexpr size_t kSynonyms = 100;
constexpr size_t kBatchItems = 10'000;
constexpr size_t kResults = 1'000'000;  // Neighbours or scores in one reply.
constexpr size_t kValues = 16'000'000;  // Vector components in one reply.
constexpr size_t kSetWords = 10'000;
constexpr size_t kFilterWords = 1'000'000;
constexpr size_t kTerms = 1000;
constexpr size_t kConditions = 100;
constexpr size_t kConditionValues = 100'000;  // In one request.
constexpr size_t kPageWords = 100'000;
constexpr size_t kClusters = 10'000;
constexpr size_t kClusteredValues = 1'000'000'000;  // Words times dimensions.
constexpr size_t kProjectedWords = 5000;
// Close spellings take a walk over the vocabulary, so a call gets them for its first mistakes only.
constexpr int kSuggestedWords = 20;

inline Status Check(std::string_view what, size_t value, size_t limit) {
  return value <= limit ? OkStatus()
                        : Invalid("{}: {} is over the limit of {}", what, value, limit);
}

inline Status CheckText(std::string_view text) {
  return Check("the bytes of a text", text.size(), kTextBytes);
}

}  // namespace firth::limits
