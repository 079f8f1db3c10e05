#include "lib/index/exact/termwise_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "lib/index/exact/products.h"
#include "lib/index/scoring/selection.h"
#include "lib/simd/row_ops.h"

namespace firth {
namespace {

// How far a cosine that was summed in float may be from the true one.
constexpr float kCosineSlack = 1e-4F;
constexpr size_t kTableFloats = size_t{16} << 20;
// From this many terms, one pass over sparse rows beats walking each term's postings.
constexpr size_t kTermsForOnePass = 8;

// The cosines of some terms with the first rows.
class CosineTable {
 public:
  CosineTable(const Scorer& scorer, size_t rows) : scorer_(scorer), rows_(rows) {}

  // The table row that the term will have.
  size_t Add(const Term& term) {
    const size_t index =
        term.row ? index_of_row_.try_emplace(*term.row, size()).first->second : size();
    if (index == size()) terms_.push_back(term);
    return index;
  }

  void Fill(const SparseMatrix* postings) {
    cosines_ = Matrix(size(), rows_);
    lengths_.resize(size());
    if (postings == nullptr) {
      FillDense();
    } else {
      // A group's expanded vectors take columns * 64 floats.
      for (size_t first = 0; first < size(); first += 64)
        FillSparse(*postings, first, std::min<size_t>(64, size() - first));
    }
    std::vector<float> inverse(rows_);
    for (size_t row = 0; row < rows_; ++row) {
      const double length = scorer_.length(row);
      inverse[row] = length == 0 ? 0 : scorer_.scalable(row) ? 1 / length : NAN;
    }
    for (size_t i = 0; i < size(); ++i)
      std::ranges::transform(cosines_[i], inverse, cosines_.data(i), std::multiplies());
  }

  size_t size() const { return terms_.size(); }
  size_t rows() const { return rows_; }
  std::span<const float> cosines(size_t term) const { return cosines_[term]; }
  double length(size_t term) const { return lengths_[term]; }

 private:
  std::vector<float> UnitVector(size_t term) {
    Probe probe = scorer_.VectorOf(terms_[term]);
    lengths_[term] = probe.length;
    const double scale = probe.length > 0 ? 1 / probe.length : 0;
    for (float& value : probe.values) value *= scale;
    return std::move(probe.values);
  }

  void FillDense() {
    Matrix units(size(), scorer_.dimension());
    std::vector<const float*> left;
    for (size_t i = 0; i < size(); ++i) {
      std::ranges::copy(UnitVector(i), units.data(i));
      left.push_back(units.data(i));
    }
    constexpr size_t kPanel = 96;
    std::vector<const float*> right;
    std::vector<float> products(size() * kPanel);
    for (size_t first = 0; first < rows_; first += kPanel) {
      right.resize(std::min(kPanel, rows_ - first));
      for (size_t j = 0; j < right.size(); ++j)
        right[j] = scorer_.vectors().DenseRow(first + j).data();
      simd::DotProducts(left, right, units.columns(), products.data());
      for (size_t i = 0; i < size(); ++i)
        std::copy_n(&products[i * right.size()], right.size(), &cosines_[i][first]);
    }
  }

  void FillSparse(const SparseMatrix& postings, size_t first, size_t count) {
    const SparseMatrix& matrix = *scorer_.vectors().sparse();
    const bool one_pass = count >= kTermsForOnePass || !matrix.background.empty();
    Matrix units(one_pass ? matrix.columns : 0, count);
    for (size_t i = 0; i < count; ++i) {
      const std::vector<float> unit = UnitVector(first + i);
      float* dots = cosines_.data(first + i);
      for (size_t column = 0; column < unit.size(); ++column) {
        const float value = unit[column];
        if (value == 0) continue;
        if (one_pass) {
          units[column][i] = value;
          continue;
        }
        for (const Cell& cell : postings[column]) {
          if (cell.column >= rows_) break;
          dots[cell.column] += value * cell.value;
        }
      }
    }
    if (!one_pass) return;
    Matrix dots(matrix.background.empty() ? rows_ : matrix.rows(), count);
    matrix.MultiplyCells(units, 1, dots);
    matrix.background.AddProduct(units, false, dots);
    for (size_t row = 0; row < rows_; ++row) {
      for (size_t i = 0; i < count; ++i) cosines_[first + i][row] = dots[row][i];
    }
  }

  const Scorer& scorer_;
  size_t rows_;
  std::vector<Term> terms_;
  std::map<WordId, size_t> index_of_row_;
  std::vector<double> lengths_;
  Matrix cosines_;
};

struct TableTerm {
  size_t index;
  double weight;
};

constexpr size_t kStretch = kMostProducts;

void BoundProducts(const CosineTable& table, std::span<const TableTerm> terms, bool farthest,
                   size_t first, std::span<float> bounds) {
  std::array<Factor, kMaxFactors> factors;
  std::ranges::transform(terms, factors.begin(), [&](const TableTerm& term) {
    return Factor{&table.cosines(term.index)[first], !(term.weight > 0),
                  RaisesKey(term.weight, farthest) ? kCosineSlack : -kCosineSlack};
  });
  MultiplyFactors(std::span(factors).first(terms.size()), farthest, bounds);
}

void BoundSums(const Scorer& scorer, const CosineTable& table, std::span<const TableTerm> terms,
               const Selection& selection, size_t first, std::span<float> bounds) {
  std::ranges::fill(bounds, 0.0F);
  for (const TableTerm& term : terms) {
    const float* cosines = &table.cosines(term.index)[first];
    const float share = term.weight * table.length(term.index) * selection.probe_scale();
    const float slack = std::abs(share) * kCosineSlack;
    for (size_t i = 0; i < bounds.size(); ++i) bounds[i] += share * cosines[i] + slack;
  }
  if (selection.query().metric == v1::METRIC_COSINE) return;
  const float curvature = selection.curvature();
  for (size_t i = 0; i < bounds.size(); ++i) {
    const float length = scorer.length(first + i);
    bounds[i] = length * (bounds[i] - curvature * length);
  }
}

Answer SearchTable(const Scorer& scorer, const CosineTable& table, const Query& query,
                   std::span<const TableTerm> terms) {
  Selection selection(scorer, query);
  const size_t rows = std::min(table.rows(), query.row_limit);
  std::array<float, kStretch> storage;
  // The bounds are tight, so rows are scored best bound first and hardly one is scored in vain.
  std::vector<std::pair<float, WordId>> candidates;
  const auto score_candidates = [&] {
    std::ranges::make_heap(candidates);
    for (; !candidates.empty() && !(candidates[0].first < selection.threshold());
         candidates.pop_back()) {
      selection.Score(candidates[0].second);
      std::ranges::pop_heap(candidates);
    }
    candidates.clear();
  };
  for (size_t first = 0; first < rows; first += kStretch) {
    const std::span<float> bounds(storage.data(), std::min(kStretch, rows - first));
    query.multiply ? BoundProducts(table, terms, query.farthest, first, bounds)
                   : BoundSums(scorer, table, terms, selection, first, bounds);
    const float threshold = selection.threshold();
    int passing = 0;
    for (const float bound : bounds) passing += !(bound < threshold);
    for (size_t i = 0; passing > 0 && i < bounds.size(); ++i) {
      if (!(bounds[i] < threshold))
        candidates.emplace_back(std::isnan(bounds[i]) ? HUGE_VALF : bounds[i], first + i);
    }
    if (candidates.size() >= std::max(kStretch / 2, 4 * query.k)) score_candidates();
  }
  score_candidates();
  return {selection.Finish()};
}

}  // namespace

void SearchTermwise(const Scorer& scorer, const SparseMatrix* postings,
                    std::span<const Query* const> queries, std::span<Answer* const> answers) {
  size_t rows = 1;
  for (const Query* query : queries)
    rows = std::max(rows, std::min(query->row_limit, scorer.rows()));
  for (size_t first = 0; first < queries.size();) {
    CosineTable table(scorer, rows);
    std::vector<std::vector<TableTerm>> terms;
    while (first + terms.size() < queries.size() && table.size() * rows < kTableFloats) {
      const Query& query = *queries[first + terms.size()];
      std::vector<TableTerm>& own = terms.emplace_back();
      // Terms are kept apart only to be multiplied, or shared with other queries.
      if (!query.multiply && (queries.size() == 1 || query.terms.size() > kMaxFactors)) {
        own.push_back({table.Add({.values = scorer.Sum(query.terms).values}), 1});
      } else {
        for (const Term& term : query.terms) own.push_back({table.Add(term), term.weight});
      }
    }
    table.Fill(postings);
    for (const std::vector<TableTerm>& own : terms) {
      *answers[first] = SearchTable(scorer, table, *queries[first], own);
      ++first;
    }
  }
}

}  // namespace firth
