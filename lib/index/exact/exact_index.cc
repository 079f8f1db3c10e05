#include "lib/index/exact/exact_index.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <utility>

#include <faiss/impl/FaissException.h>

#include "lib/index/exact/products.h"
#include "lib/index/exact/termwise_search.h"
#include "lib/simd/vector_ops.h"

namespace firth {

ExactIndex::ExactIndex(std::shared_ptr<const Vectors> vectors, v1::Metric metric,
                       size_t thread_count)
    : ExactIndex(vectors->dimension(), metric, thread_count) {
  ntotal = vectors->rows();
  state_->scorer.emplace(std::move(vectors), threads);
}

ExactIndex::ExactIndex(size_t dimension, v1::Metric metric, size_t thread_count)
    : SearchIndex(dimension, metric, thread_count), state_(std::make_unique<State>(dimension)) {}

const Scorer& ExactIndex::scorer() const {
  std::call_once(state_->sealed, [&] {
    if (!state_->scorer)
      state_->scorer.emplace(std::make_shared<Vectors>(std::move(state_->draft)), threads);
  });
  return *state_->scorer;
}

Matrix& ExactIndex::Draft() {
  if (state_->scorer) {
    auto next = std::make_unique<State>(d);
    next->draft.ResizeRows(ntotal);
    for (FaissId row = 0; row < ntotal; ++row) reconstruct(row, next->draft.data(row));
    state_ = std::move(next);
  }
  return state_->draft;
}

void ExactIndex::add(FaissId n, const float* x) {
  if (!simd::AllFinite({x, x + n * d})) throw faiss::FaissException("a vector is not finite");
  Matrix& rows = Draft();
  rows.ResizeRows(ntotal + n);
  for (FaissId row = 0; row < n; ++row) std::copy_n(x + row * d, d, rows.data(ntotal++));
}

size_t ExactIndex::remove_ids(const faiss::IDSelector& removed) {
  Matrix& rows = Draft();
  FaissId kept = 0;
  for (FaissId row = 0; row < ntotal; ++row) {
    if (!removed.is_member(row)) std::memmove(rows.data(kept++), rows.data(row), d * sizeof(float));
  }
  rows.ResizeRows(kept);
  return std::exchange(ntotal, kept) - kept;
}

void ExactIndex::reset() {
  state_ = std::make_unique<State>(d);
  ntotal = 0;
}

void ExactIndex::Prepare() const {
  std::call_once(state_->prepared, [&] {
    if (scorer().vectors().is_sparse()) {
      const SparseMatrix* sparse = scorer().vectors().sparse();
      // With a background every column counts, so postings would skip nothing.
      state_->postings =
          sparse->background.empty() ? sparse->TransposeCells(threads) : SparseMatrix();
    } else {
      state_->codes = std::make_unique<Codes>(scorer(), threads);
    }
  });
}

const Codes& ExactIndex::codes() const {
  Prepare();
  return *state_->codes;
}

std::vector<WordId> ExactIndex::RowsInReach(const Query& query) const {
  if (!scorer().vectors().is_sparse()) return codes().RowsInReach(Selection(scorer(), query));
  std::vector<WordId> rows(scorer().rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

size_t ExactIndex::PassSize(const Query& query) const {
  constexpr size_t kMostQueries = 1020;
  constexpr size_t kOperationsPerPass = 8'000'000'000;
  if (scorer().vectors().is_sparse()) return query.terms.size() > 1 ? kMostQueries : 64;
  const size_t rows = std::min(query.row_limit, scorer().rows());
  return std::clamp<size_t>(kOperationsPerPass / (rows * d + 1) / 12 * 12, 24, kMostQueries);
}

std::vector<Answer> ExactIndex::AnswerAll(std::span<const Query* const> queries) const {
  std::vector<Answer> answers(queries.size());
  if (ntotal == 0) return answers;
  // More of them do better to share one pass over the floats.
  const bool few_products = std::ranges::count_if(queries, &Query::multiply) <= 4;
  std::deque<Selection> selections;
  std::vector<Selection*> scanned;
  std::vector<Answer*> scanned_answers;
  std::vector<const Query*> termwise;
  std::vector<Answer*> termwise_answers;
  for (size_t i = 0; i < queries.size(); ++i) {
    const Query& query = *queries[i];
    if (query.among) {
      Selection selection(scorer(), query);
      selection.ScoreAll(*query.among);
      answers[i].hits = selection.Finish();
    } else if (query.multiply && few_products && !scorer().vectors().is_sparse()) {
      Selection selection(scorer(), query);
      ScanProducts(codes(), selection);
      answers[i].hits = selection.Finish();
    } else if (query.multiply || scorer().vectors().is_sparse()) {
      termwise.push_back(&query);
      termwise_answers.push_back(&answers[i]);
    } else {
      scanned.push_back(&selections.emplace_back(scorer(), query));
      scanned_answers.push_back(&answers[i]);
    }
  }
  if (scanned.empty() && termwise.empty()) return answers;
  Prepare();
  if (state_->codes) ScanAllRows(*state_->codes, scanned);
  for (size_t i = 0; i < selections.size(); ++i) scanned_answers[i]->hits = selections[i].Finish();
  SearchTermwise(scorer(), state_->postings ? &*state_->postings : nullptr, termwise,
                 termwise_answers);
  return answers;
}

}  // namespace firth
