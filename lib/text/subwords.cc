#include "lib/text/subwords.h"

#include "lib/text/utf8.h"

namespace firth {

std::vector<uint32_t> SubwordBuckets(std::string_view word, const v1::Subwords& subwords) {
  std::vector<uint32_t> buckets;
  if (word == "</s>" || subwords.buckets() == 0) return buckets;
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
      if (length >= subwords.min_length() && !bare_mark)
        buckets.push_back(hash % subwords.buckets());
    }
  }
  return buckets;
}

}  // namespace firth
