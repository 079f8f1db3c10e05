#include "trainer/count/segment.h"

#include <utility>

namespace firth {

Segment::Segment(const Corpus& corpus, const v1::TrainingOptions& options)
    : corpus_(corpus),
      by_document_(options.matrix() == v1::MATRIX_KIND_TERM_DOCUMENT),
      sides_(options.sides() == v1::SIDES_SEPARATE ? 2 : 1) {
  for (uint32_t distance = 1; distance <= options.window(); ++distance) {
    switch (options.window_shape()) {
      case v1::WINDOW_SHAPE_HARMONIC:
        weights_.push_back(1.0 / distance);
        break;
      case v1::WINDOW_SHAPE_RAMP:
        weights_.push_back(options.window() - distance + 1);
        break;
      default:
        weights_.push_back(1);
    }
  }
}

size_t Segment::columns() const {
  return by_document_ ? corpus_.documents : sides_ * corpus_.vocabulary.size();
}

Status Segment::Load(uint64_t first, uint64_t end, size_t threads) {
  const size_t margin = weights_.size();
  const size_t size = end - first;
  tokens_.Resize(size + 2 * margin);
  std::fill_n(tokens_.begin(), margin, kEndOfDocument);
  std::fill_n(tokens_.end() - margin, margin, kEndOfDocument);
  const uint64_t before = std::min<uint64_t>(first, margin);
  const uint64_t after = std::min<uint64_t>(corpus_.stream.size() - end, margin);
  FIRTH_RETURN_IF_ERROR(corpus_.stream.Read(
      first - before, {tokens_.data() + margin - before, before + size + after}));

  // A counting sort, in which each thread has a stretch of tokens and its own tallies.
  const size_t words = corpus_.vocabulary.size();
  const size_t grain = CeilDiv(size, std::clamp<size_t>(size / (8 * words), 1, threads));
  std::vector<std::vector<uint32_t>> next(CeilDiv(size, grain), std::vector<uint32_t>(words + 1));
  const auto slot_of = [&](size_t i) { return std::min<size_t>(tokens_[margin + i], words); };
  ParallelFor(threads, size, grain, [&](size_t begin, size_t stop) {
    std::vector<uint32_t>& tally = next[begin / grain];
    for (size_t i = begin; i < stop; ++i) ++tally[slot_of(i)];
  });
  starts_.assign(words + 1, 0);
  for (size_t word = 0; word < words; ++word) {
    starts_[word + 1] = starts_[word];
    for (auto& tally : next) starts_[word + 1] += std::exchange(tally[word], starts_[word + 1]);
  }
  for (auto& tally : next) documents_before_ += std::exchange(tally[words], documents_before_);
  occurrences_.Resize(starts_.back());
  ParallelFor(threads, size, grain, [&](size_t begin, size_t stop) {
    std::vector<uint32_t>& cursor = next[begin / grain];
    for (size_t i = begin; i < stop; ++i) {
      const size_t slot = slot_of(i);
      const uint32_t at = cursor[slot]++;
      if (slot < words) occurrences_[at] = by_document_ ? cursor[words] : margin + i;
    }
  });
  return OkStatus();
}

void Segment::CountRow(WordId word, RowAccumulator& row) const {
  constexpr size_t kAhead = 8;
  const size_t reach = weights_.size();
  for (size_t i = starts_[word]; i < starts_[word + 1]; ++i) {
    if (by_document_) {
      row.Add(occurrences_[i], 1);
      continue;
    }
    const WordId* later = &tokens_[occurrences_[std::min(i + kAhead, occurrences_.size() - 1)]];
    __builtin_prefetch(later - reach);
    __builtin_prefetch(later);
    __builtin_prefetch(later + reach);
    const WordId* center = &tokens_[occurrences_[i]];
    for (size_t d = 1; d <= reach && *(center - d) < kGap; ++d) {
      row.Add(sides_ * *(center - d), weights_[d - 1]);
    }
    for (size_t d = 1; d <= reach && center[d] < kGap; ++d) {
      row.Add(sides_ * center[d] + sides_ - 1, weights_[d - 1]);
    }
  }
}

}  // namespace firth
