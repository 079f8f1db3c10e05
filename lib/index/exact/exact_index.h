#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "lib/index/exact/codes.h"
#include "lib/index/scoring/scorer.h"
#include "lib/index/scoring/search_index.h"

namespace firth {

// Exact search over dense or sparse vectors. The queries of one Search share a pass over them.
class ExactIndex : public SearchIndex {
 public:
  // Searches `vectors` where they are. `metric` is for FAISS's call; a Query has its own.
  ExactIndex(std::shared_ptr<const Vectors> vectors, v1::Metric metric, size_t thread_count);
  // An empty index, for `add` to fill.
  ExactIndex(size_t dimension, v1::Metric metric, size_t thread_count);

  void add(FaissId n, const float* x) override;
  size_t remove_ids(const faiss::IDSelector& removed) override;
  void reset() override;

  // In order, every row whose score against the sum of the terms is within the query's worst limit,
  // and some others.
  std::vector<WordId> RowsInReach(const Query& query) const;

  // Builds the codes or the postings now, where the first search otherwise would.
  void Prepare() const;

  // How many queries like this one make a pass that is efficient and yet ends soon.
  size_t PassSize(const Query& query) const;

  // For dense vectors only.
  const Codes& codes() const;
  const Scorer& scorer() const final;

 protected:
  std::vector<Answer> AnswerAll(std::span<const Query* const> queries) const override;

 private:
  // Changes go to `draft`, which the next search seals into a scorer. So a run of them takes time
  // in proportion to the rows added.
  struct State {
    explicit State(size_t dimension) : draft(0, dimension) {}

    Matrix draft;
    std::once_flag sealed;
    std::optional<Scorer> scorer;
    std::once_flag prepared;
    std::unique_ptr<Codes> codes;
    std::optional<SparseMatrix> postings;
  };

  Matrix& Draft();

  std::unique_ptr<State> state_;
};

}  // namespace firth
