// Approximate indexes that a space names: built, stored, opened and asked.
#include <thread>

#include "lib/index/approximate/kinds.h"
#include "lib/index/approximate/tier.h"
#include "lib/index/graph/graph_index.h"
#include "lib/store/store.h"
#include "tests/support/support.h"

namespace firth {
namespace {

struct IndexCase {
  std::string kind;
  v1::Metric metric = v1::METRIC_COSINE;
  size_t rows = 1500;
};

void PrintTo(const IndexCase& each, std::ostream* out) { *out << each.kind << '/' << each.metric; }

class StoredIndex : public FolderTest, public testing::WithParamInterface<IndexCase> {};

// 18 dimensions do not divide into four parts.
INSTANTIATE_TEST_SUITE_P(
    Each, StoredIndex,
    testing::Values(IndexCase{"graph", v1::METRIC_COSINE, GraphIndex::kLeastRows},
                    IndexCase{"Flat"}, IndexCase{"IVF32,Flat"}, IndexCase{"IVF32,PQ4x5"},
                    IndexCase{"IVF32,PQ9x4fs,RFlat"}, IndexCase{"IVF32_HNSW8,SQ8"},
                    IndexCase{"HNSW8"}, IndexCase{"IMI2x3,Flat"}, IndexCase{"IDMap,PCA14,SQ8"},
                    IndexCase{"IVF32,Flat", v1::METRIC_DOT},
                    IndexCase{"IVF32,SQ4", v1::METRIC_EUCLIDEAN}));

TEST_P(StoredIndex, ReachesTheRecallItWasAskedForWithExactScores) {
  const auto& [kind, metric, rows] = GetParam();
  Space built = RandomSpace(rows, 18, 1);
  built.record.set_metric(metric);
  built.record.set_approximate_index(kind);
  ASSERT_GE(Ok(AddApproximateIndex(built, 2)), 0.95);
  const Store store(folder_);
  const Space space = Ok(store.Load(Ok(store.Publish("s", built))));
  const ExactIndex exact({std::shared_ptr<void>(), &space.vectors}, metric, 1);
  const ApproximateTier tier(space, exact);

  const auto expect_recall = [&](double recall, size_t k) {
    constexpr WordId kWords = 300;
    double found = 0;
    for (WordId word = 0; word < kWords; ++word) {
      const Query query{.terms = {{.row = word}},
                        .metric = GetParam().metric,
                        .k = k,
                        .recall = recall,
                        .excluded = {word}};
      const std::optional<Answer> answer = Ok(tier.Search(query));
      if (!answer) continue;  // It found too few, and so counts as finding none.
      ASSERT_TRUE(answer->approximate);
      const double last = exact.Search(std::array{&query})[0].hits.back().score;
      for (const Hit& hit : answer->hits) {
        ASSERT_NEAR(hit.score,
                    PlainScore(space.vectors.Row(word), space.vectors.Row(hit.row), query.metric),
                    1e-9);
        found += NearSign(query.metric) * (hit.score - last) >= 0;
      }
    }
    EXPECT_GE(found / (kWords * k), recall - 0.02) << "for the top " << k;
  };
  const std::jthread other([&] { expect_recall(0.8, 10); });
  expect_recall(0.95, 10);
  expect_recall(0.9, 50);
  EXPECT_FALSE(tier.wanted());
  EXPECT_EQ(Ok(tier.Search({.terms = {{.row = 1}}, .metric = metric})), std::nullopt);
}

TEST(ApproximateTier, RefusesAnIndexOfOtherVectors) {
  Space built = RandomSpace(300, 8, 1);
  built.record.set_approximate_index("Flat");
  Ok(AddApproximateIndex(built, 1));
  built.vectors = RandomSpace(200, 8, 1).vectors;
  const ExactIndex exact({std::shared_ptr<void>(), &built.vectors}, v1::METRIC_COSINE, 1);
  EXPECT_THAT(ErrorOf(ApproximateTier(built, exact).Open()), HasSubstr("DATA_LOSS"));
}

TEST(IndexKinds, TooFewVectorsAreAnError) {
  for (const char* kind : {"NSG8", "IVF128,Flat", "PQ4"}) {
    Space space = RandomSpace(100, 8, 1);
    space.record.set_approximate_index(kind);
    EXPECT_THAT(ErrorOf(AddApproximateIndex(space, 1)), HasSubstr("INVALID_ARGUMENT")) << kind;
  }
}

TEST(IndexKinds, BadStringsAreRefusedWithoutADimension) {
  for (const char* kind :
       {"", "Graph", "IVF64", "IVF64,Flta", "ivf64,flat", "IVF64(Flat,PQ8", "IVF0,Flat", "PQ0",
        "HNSW1", "PQ8x40", "IVF99999999999,Flat", "IMI2x20,Flat", "RR500000,Flat", "Flat,Refine(x)",
        "IVF8_NSG4,Flat", "Residual4,PQ2", "ZnLattice2x3_4"}) {
    EXPECT_THAT(ErrorOf(CheckIndexKind(kind, std::nullopt, v1::METRIC_COSINE)),
                AllOf(HasSubstr("INVALID_ARGUMENT: cannot make"), Not(HasSubstr(".cpp"))))
        << kind;
  }
}

TEST(IndexKinds, AreCheckedAgainstTheVectors) {
  for (const char* kind : {"graph", "IVF4096,PQ32", "OPQ32_128,IVF65536_HNSW32,PQ32x4fsr", "LSH",
                           "PCA100,HNSW32_PQ20", "IVF1000,RQ4x8", "NSG32,Flat", "SQfp16"}) {
    EXPECT_OK(CheckIndexKind(kind, std::nullopt, v1::METRIC_COSINE));
    EXPECT_OK(CheckIndexKind(kind, 300, v1::METRIC_COSINE));
  }
  EXPECT_THAT(ErrorOf(CheckIndexKind("PCA400,Flat", 300, v1::METRIC_COSINE)),
              HasSubstr("400 dimensions of 300"));
  EXPECT_FALSE(CheckIndexKind("LSH", 300, v1::METRIC_DOT).ok());
  EXPECT_FALSE(CheckIndexKind("RCQ2x4", 300, v1::METRIC_COSINE).ok());
}

}  // namespace
}  // namespace firth
