#include <numeric>
#include <random>

#include "lib/index/exact/exact_index.h"
#include "lib/index/exact/neighbor_table.h"
#include "lib/index/graph/graph_index.h"
#include "tests/simd/each_target.h"
#include "tests/support/support.h"

namespace firth {
namespace {

std::shared_ptr<const Vectors> Shared(Space space) {
  return std::make_shared<Vectors>(std::move(space.vectors));
}

// Scores every row by the definition, filters and sorts.
std::vector<Hit> PlainSearch(const Vectors& vectors, const Query& query) {
  const auto vector_of = [&](const Term& term) {
    return term.row ? vectors.Row(*term.row) : term.values;
  };
  std::vector<double> sum(vectors.dimension());
  for (const Term& term : query.terms)
    std::ranges::transform(vector_of(term), sum, sum.begin(),
                           [&](float x, double y) { return y + term.weight * x; });
  const std::vector<float> probe(sum.begin(), sum.end());
  std::vector<Hit> hits;
  for (WordId row = 0; row < std::min(vectors.rows(), query.row_limit); ++row) {
    const std::vector<float> values = vectors.Row(row);
    double score = PlainScore(probe, values, query.metric);
    if (query.multiply) {
      std::array<double, 2> products = {1, 1};
      for (const Term& term : query.terms)
        products[term.weight > 0] *= (1 + PlainScore(vector_of(term), values, query.metric)) / 2;
      score = products[1] / (products[0] + 1e-6);
    }
    const bool directionless =
        query.metric == v1::METRIC_COSINE && PlainScore(values, values, v1::METRIC_DOT) == 0;
    if (!directionless && score >= query.min_score && score <= query.max_score &&
        std::ranges::count(query.excluded, row) == 0 &&
        (query.selector == nullptr || query.selector->is_member(row)) &&
        (!query.among || std::ranges::count(*query.among, row) > 0)) {
      hits.push_back({row, score});
    }
  }
  const double sign = (query.metric == v1::METRIC_EUCLIDEAN) != query.farthest ? 1 : -1;
  std::ranges::stable_sort(hits, {}, [&](const Hit& hit) { return sign * hit.score; });
  hits.resize(std::min(hits.size(), query.k));
  return hits;
}

const faiss::IDSelectorRange kSomeRows(4, 120);

// Rows from 10 up serve as terms; the first ones may be degenerate.
std::vector<Query> VariedQueries(const Vectors& vectors, size_t count) {
  std::mt19937 random(count);
  const auto any_row = [&] { return static_cast<WordId>(10 + random() % (vectors.rows() - 10)); };
  std::vector<Query> queries(count);
  for (Query& query : queries) {
    query.multiply = random() % 6 == 0;
    query.metric = query.multiply ? v1::METRIC_COSINE : static_cast<v1::Metric>(1 + random() % 3);
    query.k = std::array{1, 10, 10, 70, 5000}[random() % 5];
    query.farthest = random() % 5 == 0;
    query.terms = {{.row = any_row()}};
    if (random() % 2 == 0)
      query.terms.insert(query.terms.end(), {{.row = any_row(), .weight = -0.5},
                                             {.values = vectors.Row(any_row()), .weight = 2}});
    if (random() % 2 == 0) query.excluded = {query.terms[0].row.value_or(0)};
    if (random() % 3 == 0) query.excluded.insert(query.excluded.begin(), 3);
    if (random() % 4 == 0) query.row_limit = any_row();
    if (random() % 9 == 0) query.among = {1, 2, 5, any_row()};
    if (random() % 7 == 0) query.selector = &kSomeRows;
    if (random() % 5 == 0) query.min_score = 0.3;
    if (random() % 9 == 0) query.max_score = 0.6;
  }
  return queries;
}

void ExpectExact(const std::shared_ptr<const Vectors>& vectors, size_t count, double tolerance) {
  const ExactIndex index(vectors, v1::METRIC_COSINE, 2);
  const std::vector<Query> queries = VariedQueries(*vectors, count);
  const std::vector<Answer> answers = index.Search(PointersTo(queries));
  for (size_t i = 0; i < count; ++i) {
    SCOPED_TRACE(fmt::format("query {} of {}, dimension {}", i, count, vectors->dimension()));
    const std::vector<Hit> expected = PlainSearch(*vectors, queries[i]);
    ASSERT_EQ(answers[i].hits.size(), expected.size());
    for (size_t j = 0; j < expected.size(); ++j) {
      // Another row may stand here only if it ties.
      ASSERT_NEAR(answers[i].hits[j].score, expected[j].score,
                  tolerance * (1 + std::abs(expected[j].score)));
    }
  }
}

void ExpectGroupsScoreAsPairs(const std::shared_ptr<const Vectors>& vectors) {
  const Scorer scorer(vectors, 1);
  std::vector<Term> terms = {{.values = vectors->Row(40)}};
  for (WordId row = 0; row < 20; ++row) terms.push_back({.row = row});
  for (const v1::Metric metric : {v1::METRIC_COSINE, v1::METRIC_DOT, v1::METRIC_EUCLIDEAN}) {
    for (const size_t size : {size_t{3}, Scorer::kGroup}) {
      std::vector<double> expected;
      for (const Term& term : std::span(terms).first(size)) {
        for (const Term& other : terms)
          expected.push_back(scorer.Score(scorer.VectorOf(term), other, metric));
      }
      EXPECT_EQ(scorer.ScoreGroup(std::span(terms).first(size), terms, metric), expected);
    }
  }
}

class ExactSearch : public EachTarget {};
RUN_ON_EACH_TARGET(ExactSearch);

TEST_P(ExactSearch, DenseMatchesAPlainSearch) {
  for (const size_t dimension : {2, 13, 100, 300, 2000}) {
    const auto vectors = Shared(RandomSpace(dimension > 300 ? 150 : 1201, dimension, dimension));
    for (const size_t count : {1, 3, 60}) ExpectExact(vectors, count, 1e-9);
  }
}

TEST_P(ExactSearch, ExtremeRowsDoNotBreakTheBounds) {
  Space space = RandomSpace(500, 64, 1);
  Matrix& matrix = space.vectors.mutable_dense();
  for (size_t row = 0; row < 5; ++row) {
    for (float& value : matrix[row]) value *= std::array{0.0F, 1e-40F, 1e-20F, 1e20F, 1e36F}[row];
  }
  std::ranges::fill(matrix[5], 1.0F);
  for (size_t row = 100; row < 200; ++row) matrix[row][row % 64] = 1000;
  for (size_t row = 200; row < 300; ++row) std::ranges::copy(matrix[20], matrix.data(row));
  ExpectExact(Shared(std::move(space)), 200, 1e-9);
}

// Alone, a 3CosMul query is bounded by the codes; in a crowd, by floats.
TEST_P(ExactSearch, ALoneProductMatchesAPlainSearch) {
  Space space = RandomSpace(1300, 40, 1);
  Matrix& matrix = space.vectors.mutable_dense();
  for (size_t row = 0; row < 3; ++row) {
    for (float& value : matrix[row]) value *= std::array{0.0F, 1e-40F, 1e36F}[row];
  }
  const auto vectors = Shared(std::move(space));
  const ExactIndex index(vectors, v1::METRIC_COSINE, 1);
  for (Query& query : VariedQueries(*vectors, 60)) {
    query.multiply = true;
    query.metric = v1::METRIC_COSINE;
    ASSERT_TRUE(std::ranges::equal(index.Search(std::array{&std::as_const(query)})[0].hits,
                                   PlainSearch(*vectors, query), {}, &Hit::row, &Hit::row));
  }
}

TEST_P(ExactSearch, RowsInReachMissNoneAndAreFew) {
  const auto vectors = Shared(RandomSpace(3000, 64, 1));
  const ExactIndex index(vectors, v1::METRIC_COSINE, 1);
  for (const v1::Metric metric : {v1::METRIC_COSINE, v1::METRIC_DOT, v1::METRIC_EUCLIDEAN}) {
    Query query{.terms = {{.row = 7}}, .metric = metric, .k = 20};
    const std::vector<Hit> hits = PlainSearch(*vectors, query);
    (NearSign(metric) > 0 ? query.min_score : query.max_score) = hits.back().score;
    const std::vector<WordId> rows = index.RowsInReach(query);
    EXPECT_LT(rows.size(), 1000);
    for (const Hit& hit : hits) EXPECT_TRUE(std::ranges::binary_search(rows, hit.row));
  }
}

TEST_P(ExactSearch, SparseMatchesAPlainSearchWithEachBackground) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (const uint32_t kind : {0, 1, 2, 3}) {
    SparseMatrix matrix{.columns = 150, .background = {static_cast<Background::Kind>(kind)}};
    for (size_t row = 0; row < 300; ++row) {
      std::vector<Cell> cells;
      for (uint32_t column = random() % 20; row != 2 && column < 150; column += 1 + random() % 20)
        cells.push_back({column, 2 + uniform(random)});
      matrix.AppendRow(cells);
      if (kind == 0) continue;
      matrix.background.row_terms.push_back(uniform(random));
      matrix.background.row_scales.push_back(1.5F + uniform(random));
      if (row < 150) matrix.background.column_terms.push_back(uniform(random));
    }
    const auto vectors = std::make_shared<const Vectors>(std::move(matrix));
    for (const size_t count : {1, 2, 90}) ExpectExact(vectors, count, 1e-6);
    ExpectGroupsScoreAsPairs(vectors);
  }
}

TEST(NeighborTable, AnswersOnlyWhatItKnowsAndThenExactly) {
  const auto vectors = Shared(RandomSpace(300, 8, 1));
  const ExactIndex index(vectors, v1::METRIC_COSINE, 1);
  NeighborTable table(index.scorer(), v1::METRIC_COSINE, 20'000);
  ASSERT_LT(table.capacity(), 300);
  int answered = 0;
  for (const Query& query : VariedQueries(*vectors, 6000)) {
    if (const std::optional<Query> deeper = table.Deepened(query))
      table.Remember(*deeper, index.Search(std::array{&*deeper})[0]);
    const std::optional<Answer> answer = table.Lookup(query);
    if (!answer) continue;
    ++answered;
    const std::vector<Hit> expected = PlainSearch(*vectors, query);
    ASSERT_TRUE(std::ranges::equal(answer->hits, expected, {}, &Hit::row, &Hit::row));
  }
  EXPECT_GT(answered, 80);
}

TEST(GraphIndex, ABeamKeepsTheBestWithinItsSlack) {
  std::mt19937 random(1);
  for (const float slack : {0.0F, 0.05F, 1.0F}) {
    std::vector<uint32_t> slots(300);
    std::iota(slots.begin(), slots.end(), 0);
    std::vector<float> estimates(slots.size());
    for (float& estimate : estimates)
      estimate = std::uniform_real_distribution(-0.5F, 0.5F)(random);
    Beam beam(5, 40, slack);
    beam.Offer(slots, estimates);
    std::ranges::sort(slots, std::greater(), [&](uint32_t slot) { return estimates[slot]; });
    const float reach = (1 + slack) * (1 - estimates[slots[4]]);
    for (size_t i = 0; i < 40 && 1 - estimates[slots[i]] <= reach; ++i)
      ASSERT_EQ(beam.Next(), slots[i]);
    EXPECT_EQ(beam.Next(), std::nullopt);
  }
}

TEST(GraphIndex, CopesWithZeroAndRepeatedRows) {
  Space space = RandomSpace(GraphIndex::kLeastRows, 8, 1);
  Matrix& matrix = space.vectors.mutable_dense();
  for (size_t row = 100; row < 600; ++row) std::ranges::fill(matrix[row], 0.0F);
  for (size_t row = 1000; row < 2000; ++row) std::ranges::copy(matrix[row % 2], matrix.data(row));
  const ExactIndex exact(Shared(std::move(space)), v1::METRIC_COSINE, 2);
  GraphIndex index(exact, 2);
  EXPECT_TRUE(absl::IsCancelled(index.Build([] { return true; })));
  const Query query{.terms = {{.row = 1}}, .effort = 5};
  const Answer answer = index.Search(std::array{&query})[0];
  EXPECT_TRUE(answer.approximate);
  ASSERT_EQ(answer.hits.size(), 10);
  EXPECT_NEAR(answer.hits.back().score, 1, 1e-12);
}

}  // namespace
}  // namespace firth
