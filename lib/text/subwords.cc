#include "lib/text/subwords.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "lib/text/utf8.h"

namespace firth {
namespace {

std::vector<uint32_t> NgramHashes(std::string_view word, const v1::Subwords& subwords) {
  std::vector<uint32_t> hashes;
  if (word == "</s>" || subwords.buckets() == 0) return hashes;
  const std::string marked = '<' + std::string(word) + '>';
  for (size_t start = 0; start < marked.size(); ++start) {
    if (IsContinuationByte(marked[start])) continue;
    uint32_t hash = 2166136261;
    for (size_t end = start, length = 1; end < marked.size() && length <= subwords.max_length();
         ++length) {
      do {
        // FNV-1a, except that fastText widens each byte with its sign.
        hash = (hash ^ static_cast<uint32_t>(int32_t{static_cast<int8_t>(marked[end])})) * 16777619;
        ++end;
      } while (end < marked.size() && IsContinuationByte(marked[end]));
      const bool bare_mark = length == 1 && (start == 0 || end == marked.size());
      if (length >= subwords.min_length() && !bare_mark) hashes.push_back(hash);
    }
  }
  return hashes;
}

}  // namespace

std::vector<uint32_t> SubwordBuckets(std::string_view word, const v1::Subwords& subwords,
                                     const CowVector<uint32_t>* known) {
  std::vector<uint32_t> buckets;
  for (const uint32_t hash : NgramHashes(word, subwords)) {
    if (known == nullptr || std::ranges::binary_search(*known, hash))
      buckets.push_back(hash % subwords.buckets());
  }
  return buckets;
}

std::vector<uint32_t> KnownNgrams(const Lexicon& words, const v1::Subwords& subwords) {
  absl::flat_hash_set<uint32_t> distinct;
  for (WordId id = 0; id < words.size(); ++id) {
    for (const uint32_t hash : NgramHashes(words[id], subwords)) distinct.insert(hash);
  }
  std::vector<uint32_t> known(distinct.begin(), distinct.end());
  std::ranges::sort(known);
  return known;
}

}  // namespace firth
