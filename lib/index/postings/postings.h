#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "lib/base/status.h"
#include "lib/simd/sparse_ops.h"
#include "lib/space/bm25.h"
#include "lib/space/part.h"

namespace firth {

using TermId = uint32_t;

// The texts that have one term, in order, each with the term's BM25 saturation there.
struct PostingList {
  // An impact times this is the saturation.
  static constexpr float kImpactUnit = bm25::kCeiling / UINT16_MAX;

  std::span<const uint32_t> texts;
  std::span<const uint16_t> impacts;
};

// An inverted index. Its size follows the terms that occur, however high their ids. Thread-safe.
class Postings {
 public:
  // `read` sets `terms` to those of one text, with repeats and each below `term_limit`, and returns
  // the text's length over the average.
  using Reader = absl::FunctionRef<float(size_t text, std::vector<TermId>& terms)>;
  static void Save(size_t texts, size_t term_limit, Reader read, Part& part);
  static StatusOr<Postings> Open(const Part& part);

  PostingList Find(TermId term) const;
  // The length of its list, without reading that.
  size_t Count(TermId term) const { return RangeOf(term).second; }

 private:
  // The start and the length of its list.
  std::pair<size_t, size_t> RangeOf(TermId term) const;

  Array<TermId> terms_;  // Ascending.
  Array<uint64_t> starts_;
  Array<uint32_t> texts_;
  Array<uint16_t> impacts_;
};

// Sums weighted posting lists a block of texts at a time, so that the sums stay in the cache and
// the memory does not grow with the index.
class BlockSums {
 public:
  static constexpr uint32_t kBlock = 8192;

  void Add(PostingList list, float weight) {
    lists_.push_back({list, weight * PostingList::kImpactUnit});
  }

  // Sums the texts from `first`, which is 0 and then each next multiple of kBlock.
  void Fill(uint32_t first);
  // The sum of a text of the block, which is then 0.
  float Take(uint32_t text) { return std::exchange(sums_[text % kBlock], 0); }

  // Clears the sums of the block's texts [first, end). Gives those that were above 0 and at least
  // `least`, with their places from `first`. They last until the next call.
  std::span<const simd::Cell> TakeFrom(float least, uint32_t first, uint32_t end);

 private:
  struct Cursor {
    PostingList rest;
    float weight;
  };

  std::vector<Cursor> lists_;
  std::vector<float> sums_ = std::vector<float>(kBlock);
  std::vector<simd::Cell> taken_;
  bool filled_ = false;
};

}  // namespace firth
