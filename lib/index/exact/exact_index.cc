#include "lib/index/exact/exact_index.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "lib/index/exact/products.h"
#include "lib/index/exact/termwise_search.h"

namespace firth {

ExactIndex::ExactIndex(std::shared_ptr<const Vectors> vectors, v1::Metric metric,
                       size_t thread_count)
    : SearchIndex(vectors->dimension(), metric, thread_count) {
  Adopt(std::move(vectors));
}

ExactIndex::ExactIndex(size_t dimension, v1::Metric metric, size_t thread_count)
    : ExactIndex(std::make_shared<Vectors>(Matrix(0, dimension)), metric, thread_count) {}

void ExactIndex::Adopt(std::shared_ptr<const Vectors> vectors) {
  ntotal = vectors->rows();
  state_ = std::make_unique<State>(Scorer(std::move(vectors), threads));
}

void ExactIndex::add(FaissId n, const float* x) {
  Matrix all(ntotal + n, d);
  for (FaissId row = 0; row < ntotal; ++row)
    std::ranges::copy(scorer().vectors().Row(row), all.data(row));
  for (FaissId row = 0; row < n; ++row) std::copy_n(x + row * d, d, all.data(ntotal + row));
  Adopt(std::make_shared<Vectors>(std::move(all)));
}

void ExactIndex::reset() { Adopt(std::make_shared<Vectors>(Matrix(0, d))); }

void ExactIndex::Prepare() const {
  std::call_once(state_->prepared, [&] {
    if (const SparseMatrix* sparse = scorer().vectors().sparse()) {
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
  if (scorer().vectors().dense()) return codes().RowsInReach(Selection(scorer(), query));
  std::vector<WordId> rows(scorer().rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

size_t ExactIndex::PassSize(const Query& query) const {
  constexpr size_t kMostQueries = 1020;
  constexpr size_t kOperationsPerPass = 8'000'000'000;
  if (scorer().vectors().sparse()) return query.terms.size() > 1 ? kMostQueries : 64;
  const size_t rows = std::min(query.row_limit, scorer().rows());
  return std::clamp<size_t>(kOperationsPerPass / (rows * d + 1) / 12 * 12, 24, kMostQueries);
}

std::vector<Answer> ExactIndex::Search(std::span<const Query* const> queries) const {
  std::vector<Answer> answers(queries.size());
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
    } else if (query.multiply && few_products && scorer().vectors().dense()) {
      Selection selection(scorer(), query);
      ScanProducts(codes(), selection);
      answers[i].hits = selection.Finish();
    } else if (query.multiply || scorer().vectors().sparse()) {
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
