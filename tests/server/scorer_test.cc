#include "lib/index/scoring/scorer.h"

#include <numeric>

#include "lib/base/random.h"
#include "tests/support/support.h"

namespace firth {
namespace {

SparseMatrix RandomCellsOver(Background::Kind kind) {
  Random random(1);
  SparseMatrix matrix{.columns = 40, .background = {.kind = kind}};
  for (size_t row = 0; row < 60; ++row) {
    std::vector<Cell> cells;
    for (uint32_t column = 0; column < matrix.columns; ++column) {
      if (random.Next() % 5 == 0) cells.push_back({column, random.Centered()});
    }
    matrix.AppendRow(cells);
    matrix.background.row_terms.push_back(random.Centered());
    matrix.background.row_scales.push_back(1 + random.Centered());
  }
  while (matrix.background.column_terms.size() < matrix.columns)
    matrix.background.column_terms.push_back(random.Centered());
  return matrix;
}

TEST(Scorers, CountNearerRowsAsScoringEachWould) {
  using enum Background::Kind;
  for (const Background::Kind kind : {kZero, kProduct, kSum, kPositiveSum}) {
    const Scorer scorer(std::make_shared<Vectors>(RandomCellsOver(kind)), 1);
    std::vector<WordId> rows(scorer.rows());
    std::iota(rows.begin(), rows.end(), 0);
    for (const v1::Metric metric : {v1::METRIC_COSINE, v1::METRIC_DOT, v1::METRIC_EUCLIDEAN}) {
      for (const WordId word : rows) {
        const Probe probe = scorer.Row(word * 7 % rows.size());
        const double score = scorer.Score(probe, word, metric);
        const size_t nearer = std::ranges::count_if(rows, [&](WordId row) {
          return NearSign(metric) * (scorer.Score(probe, row, metric) - score) > 0;
        });
        ASSERT_EQ(Ok(scorer.CountNearer(probe, rows, metric, score, [] { return OkStatus(); })),
                  nearer);
      }
    }
  }
}

}  // namespace
}  // namespace firth
