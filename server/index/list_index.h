#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lib/base/status.h"
#include "server/index/exact_index.h"

namespace firth {

// Approximate search under cosine: an inverted file of our codes, whose lists come from FAISS's
// k-means. A search visits the lists nearest the query and scores its candidates exactly.
class ListIndex final : public SearchIndex {
 public:
  // Below this, an exact scan takes under a fifth of a millisecond.
  static constexpr size_t kLeastRows = 20'000;
  static constexpr size_t kMostK = 100;

  // `exact` must outlive the result. Calibrates against it, and gives up when `abandoned`.
  static StatusOr<std::unique_ptr<ListIndex>> Build(const ExactIndex& exact, size_t thread_count,
                                                    const std::function<bool()>& abandoned);

  // Whether a query could be answered by an index of these vectors.
  static bool Suits(const Scorer& scorer, const Query& query);
  // Whether this index was measured to reach the query's recall.
  bool Reaches(const Query& query) const { return EffortFor(query) > 0; }

  // A query that is not reached gets an exact answer.
  std::vector<Answer> Search(std::span<const Query* const> queries) const override;
  // The search itself. Effort runs from 1 up, and time rises with it.
  Answer SearchWithEffort(const Query& query, double effort) const;

  void add(FaissId n, const float* x) override;
  void reset() override;

 private:
  struct Measured {
    double effort;
    double recall;
  };

  ListIndex(const ExactIndex& exact, std::unique_ptr<ExactIndex> centers, std::vector<WordId> order,
            std::vector<uint32_t> starts, size_t thread_count);

  std::vector<Measured> Calibrate(size_t k, const std::function<bool()>& abandoned) const;
  // The slots whose estimated cosine passes the query's threshold. Valid until the next call.
  std::span<simd::Candidate> Estimate(const Codes& codes, size_t first_block, size_t end_block,
                                      const simd::CodeQuery& query) const;
  double EffortFor(const Query& query) const;

  const ExactIndex& exact_;
  std::unique_ptr<ExactIndex> centers_;
  Codes center_codes_;
  std::vector<WordId> order_;     // The row in each slot, list after list.
  std::vector<uint32_t> starts_;  // Each list's first slot.
  Codes codes_;
  Buffer<float> likely_errors_;
  std::vector<Measured> shallow_;  // For k up to 10.
  std::vector<Measured> deep_;     // For k up to kMostK.
};

}  // namespace firth
