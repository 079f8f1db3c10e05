#include "lib/index/postings/postings.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/base/bisect.h"
#include "lib/simd/bag_ops.h"

namespace firth {

void Postings::Save(size_t texts, size_t term_limit, Reader read, Part& part) {
  std::vector<uint32_t> counts(term_limit);
  std::vector<TermId> terms;
  const auto for_each_posting = [&](auto visit) {
    for (size_t text = 0; text < texts; ++text) {
      const float length = read(text, terms);
      for (const TermId term : terms) ++counts[term];
      for (const TermId term : terms) {
        if (counts[term] > 0) visit(term, text, std::exchange(counts[term], 0), length);
      }
    }
  };
  std::vector<uint64_t> next(term_limit);
  for_each_posting([&](TermId term, size_t, uint32_t, float) { ++next[term]; });
  std::vector<TermId> present;
  std::vector<uint64_t> starts = {0};
  for (TermId term = 0; term < term_limit; ++term) {
    if (next[term] == 0) continue;
    present.push_back(term);
    starts.push_back(starts.back() + std::exchange(next[term], starts.back()));
  }
  Buffer<uint32_t> listed(starts.back());
  Buffer<uint16_t> impacts(starts.back());
  for_each_posting([&](TermId term, size_t text, uint32_t count, float length) {
    listed[next[term]] = text;
    impacts[next[term]++] = std::ceil(bm25::Saturation(count, length) / PostingList::kImpactUnit);
  });
  part.Put("postings.terms", Array<TermId>::Copy(present));
  part.Put("postings.starts", Array<uint64_t>::Copy(starts));
  part.Put("postings.texts", Array(std::move(listed)));
  part.Put("postings.impacts", Array(std::move(impacts)));
}

StatusOr<Postings> Postings::Open(const Part& part) {
  Postings postings;
  FIRTH_ASSIGN_OR_RETURN(postings.terms_, part.Get<TermId>("postings.terms"));
  FIRTH_ASSIGN_OR_RETURN(postings.starts_, part.Get<uint64_t>("postings.starts"));
  FIRTH_ASSIGN_OR_RETURN(postings.texts_, part.Get<uint32_t>("postings.texts"));
  FIRTH_ASSIGN_OR_RETURN(postings.impacts_, part.Get<uint16_t>("postings.impacts"));
  return postings;
}

std::pair<size_t, size_t> Postings::RangeOf(TermId term) const {
  const size_t place = LowerBound(terms_, term);
  if (place == terms_.size() || terms_[place] != term) return {};
  return {starts_[place], starts_[place + 1] - starts_[place]};
}

PostingList Postings::Find(TermId term) const {
  const auto [start, count] = RangeOf(term);
  return {texts_.subspan(start, count), impacts_.subspan(start, count)};
}

void BlockSums::Fill(uint32_t first) {
  const uint64_t end = uint64_t{first} + kBlock;
  float* sums = sums_.data();
  filled_ = false;
  for (Cursor& cursor : lists_) {
    const auto [texts, impacts] = cursor.rest;
    const float weight = cursor.weight;
    size_t at = 0;
    for (; at < texts.size() && texts[at] < end; ++at)
      sums[texts[at] % kBlock] += weight * impacts[at];
    cursor.rest = {texts.subspan(at), impacts.subspan(at)};
    filled_ |= at > 0;
  }
}

std::span<const simd::Cell> BlockSums::TakeFrom(float least, uint32_t first, uint32_t end) {
  if (!filled_) return {};
  least = std::max(least, std::numeric_limits<float>::min());
  if (taken_.size() < end - first) taken_.resize(end - first);
  const std::span<float> sums = std::span(sums_).subspan(first % kBlock, end - first);
  return std::span(taken_).first(simd::TakeLargeValues(least, sums, taken_.data()));
}

}  // namespace firth
