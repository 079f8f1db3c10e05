// Our indexes as FAISS index types. FAISS's own flat index gives the expected values.
#include <cmath>
#include <map>
#include <numeric>

#include <faiss/IndexFlat.h>
#include <faiss/IndexIDMap.h>
#include <faiss/IndexIVFFlat.h>
#include <faiss/IndexPreTransform.h>
#include <faiss/IndexRefine.h>
#include <faiss/IndexShards.h>
#include <faiss/impl/AuxIndexStructures.h>
#include <faiss/impl/FaissException.h>

#include "lib/index/graph/graph_index.h"
#include "tests/support/support.h"

namespace firth {
namespace {

struct FaissResults {
  std::vector<float> distances;
  std::vector<FaissId> labels;
};

constexpr int kFaissDimension = 16;

std::vector<float> UnitVectors(size_t count) {
  Space space = RandomSpace(count, kFaissDimension, 1);
  space.vectors.ScaleRowsToUnitLength(1);
  std::vector<float> values;
  for (size_t row = 0; row < count; ++row)
    std::ranges::copy(space.vectors.Row(row), std::back_inserter(values));
  return values;
}

// An index of ours, and the flat index that it must agree with on unit vectors.
class FaissType : public testing::TestWithParam<std::string> {
 protected:
  static constexpr FaissId kRows = 900;
  static constexpr FaissId kQueries = 50;
  static constexpr FaissId kTop = 10;

  static std::unique_ptr<faiss::Index> Ours() {
    if (GetParam() == "graph") return std::make_unique<GraphIndex>(kFaissDimension, 2);
    const std::map<std::string, v1::Metric> metrics = {{"cosine", v1::METRIC_COSINE},
                                                       {"dot", v1::METRIC_DOT},
                                                       {"euclidean", v1::METRIC_EUCLIDEAN}};
    return std::make_unique<ExactIndex>(kFaissDimension, metrics.at(GetParam()), 2);
  }

  FaissResults Top(const faiss::Index& index, const faiss::SearchParameters* parameters = nullptr) {
    FaissResults results{std::vector<float>(kQueries * kTop),
                         std::vector<FaissId>(kQueries * kTop)};
    index.search(kQueries, queries_, kTop, results.distances.data(), results.labels.data(),
                 parameters);
    return results;
  }

  void ExpectSame(const faiss::Index& index, const faiss::Index& reference,
                  const faiss::SearchParameters* parameters = nullptr) {
    ASSERT_EQ(index.ntotal, reference.ntotal);
    const FaissResults found = Top(index, parameters);
    const FaissResults expected = Top(reference, parameters);
    EXPECT_EQ(found.labels, expected.labels);
    for (size_t i = 0; i < found.labels.size() && found.labels[i] >= 0; ++i)
      ASSERT_NEAR(found.distances[i], expected.distances[i], 1e-5);
  }

  // Fills both, and expects the same answers.
  void FillAndCompare(faiss::Index& index, faiss::Index& reference) {
    for (faiss::Index* each : {&index, &reference}) {
      each->train(kRows, rows_);
      each->add(kRows, rows_);
    }
    ExpectSame(index, reference);
  }

  const std::vector<float> values_ = UnitVectors(kRows + kQueries);
  const float* rows_ = values_.data();
  const float* queries_ = &values_[kRows * kFaissDimension];
  const std::unique_ptr<faiss::Index> ours_ = Ours();
  faiss::IndexFlat flat_{kFaissDimension, ours_->metric_type};
};

INSTANTIATE_TEST_SUITE_P(Each, FaissType, testing::Values("cosine", "dot", "euclidean", "graph"),
                         [](const auto& each) { return each.param; });

TEST_P(FaissType, AddsRemovesMergesAndResets) {
  const auto both = [&](auto change) {
    change(*ours_);
    change(flat_);
    ExpectSame(*ours_, flat_);
  };
  EXPECT_THAT(Top(*ours_).labels, testing::Each(-1));
  both([&](faiss::Index& index) { index.add(3, rows_); });
  both([&](faiss::Index& index) {
    for (FaissId row = 3; row < 500; ++row) index.add(1, rows_ + row * kFaissDimension);
  });
  both([](faiss::Index& index) { EXPECT_EQ(index.remove_ids(faiss::IDSelectorRange(7, 90)), 83); });
  const std::unique_ptr<faiss::Index> other = Ours();
  other->add(200, rows_ + 500 * kFaissDimension);
  flat_.add(200, rows_ + 500 * kFaissDimension);
  ours_->merge_from(*other);
  EXPECT_EQ(other->ntotal, 0);
  ExpectSame(*ours_, flat_);
  std::vector<float> stored(flat_.ntotal * kFaissDimension);
  ours_->reconstruct_n(0, flat_.ntotal, stored.data());
  EXPECT_THAT(stored, testing::ElementsAreArray(flat_.get_xb(), stored.size()));
  both([&](faiss::Index& index) {
    index.reset();
    index.add(40, rows_ + 700 * kFaissDimension);
  });
}

TEST_P(FaissType, TakesSelectorsAndSearchesRanges) {
  FillAndCompare(*ours_, flat_);
  const std::vector<FaissId> few = {1, 30, 31, 500, 899};
  faiss::IDSelectorBatch batch(few.size(), few.data());
  faiss::IDSelectorRange range(100, 400);
  faiss::IDSelectorNot outside(&range);
  const float radius = Top(flat_).distances[kTop - 1] + 1e-4F;
  for (faiss::IDSelector* selector :
       std::initializer_list<faiss::IDSelector*>{nullptr, &batch, &range, &outside}) {
    faiss::SearchParameters parameters;
    parameters.sel = selector;
    ExpectSame(*ours_, flat_, &parameters);
    const auto within = [&](const faiss::Index& index) {
      faiss::RangeSearchResult result(kQueries);
      index.range_search(kQueries, queries_, radius, &result, &parameters);
      std::vector<std::vector<FaissId>> lists;
      for (FaissId i = 0; i < kQueries; ++i) {
        std::ranges::sort(
            lists.emplace_back(result.labels + result.lims[i], result.labels + result.lims[i + 1]));
      }
      return lists;
    };
    EXPECT_EQ(within(*ours_), within(flat_));
    if (selector == nullptr) {
      EXPECT_GE(within(*ours_)[0].size(), kTop - 1);
    }
  }
}

TEST_P(FaissType, WorksInAnIdMap) {
  faiss::IndexIDMap2 index(ours_.get());
  faiss::IndexIDMap2 reference(&flat_);
  std::vector<FaissId> ids(kRows);
  std::iota(ids.rbegin(), ids.rend(), 5'000'000'000);
  for (faiss::Index* each : {&index, &reference}) {
    each->add_with_ids(kRows, rows_, ids.data());
    each->remove_ids(faiss::IDSelectorRange(ids[300], ids[100]));
  }
  ExpectSame(index, reference);
}

TEST_P(FaissType, WorksAfterATransform) {
  faiss::RandomRotationMatrix rotation(kFaissDimension, kFaissDimension);
  faiss::IndexPreTransform index(&rotation, ours_.get());
  FillAndCompare(index, flat_);
}

TEST_P(FaissType, WorksOnBothSidesOfARefinement) {
  const std::unique_ptr<faiss::Index> second = Ours();
  faiss::IndexRefine index(ours_.get(), second.get());
  index.k_factor = 3;
  FillAndCompare(index, flat_);
}

TEST_P(FaissType, WorksAsShards) {
  const std::unique_ptr<faiss::Index> second = Ours();
  faiss::IndexShards index(kFaissDimension, /*threaded=*/true);
  index.add_shard(ours_.get());
  index.add_shard(second.get());
  FillAndCompare(index, flat_);
}

TEST_P(FaissType, WorksAsAnIvfsQuantizer) {
  faiss::IndexIVFFlat index(ours_.get(), kFaissDimension, 20, flat_.metric_type);
  faiss::IndexIVFFlat reference(&flat_, kFaissDimension, 20, flat_.metric_type);
  index.nprobe = reference.nprobe = 3;
  FillAndCompare(index, reference);
}

TEST_P(FaissType, RefusesWhatItCannotUse) {
  ours_->add(kRows, rows_);
  std::vector<float> bad(kFaissDimension, NAN);
  EXPECT_THROW(ours_->add(1, bad.data()), faiss::FaissException);
  EXPECT_THROW(ours_->reconstruct(kRows, bad.data()), faiss::FaissException);
  EXPECT_THROW(ours_->merge_from(flat_), faiss::FaissException);
  FaissId label = 0;
  ours_->assign(1, bad.data(), &label);
  EXPECT_EQ(label, -1);
  EXPECT_EQ(ours_->ntotal, kRows);
}

// The tests above have too few rows for a graph to be built.
TEST(FaissGraph, WalksInsideAWrapperAndFollowsChanges) {
  constexpr FaissId kRows = GraphIndex::kLeastRows;
  constexpr FaissId kQueries = 300;
  const std::vector<float> values = UnitVectors(kRows + kQueries);
  const float* queries = &values[kRows * kFaissDimension];
  GraphIndex graph(kFaissDimension, 2);
  faiss::NormalizationTransform normalize(kFaissDimension);
  faiss::IndexPreTransform index(&normalize, &graph);
  faiss::IndexFlatIP flat(kFaissDimension);
  index.add(kRows, values.data());
  flat.add(kRows, values.data());
  const auto recall = [&](const faiss::SearchParameters* parameters) {
    std::vector<float> found(kQueries * 10);
    std::vector<float> truth(found.size());
    std::vector<FaissId> labels(found.size());
    index.search(kQueries, queries, 10, found.data(), labels.data(), parameters);
    flat.search(kQueries, queries, 10, truth.data(), labels.data());
    double hits = 0;
    for (size_t i = 0; i < found.size(); ++i) hits += found[i] > truth[i / 10 * 10 + 9] - 1e-6;
    return hits / found.size();
  };
  EXPECT_GE(recall(nullptr), 0.94);
  SearchParameters parameters;
  parameters.recall = 1;
  EXPECT_EQ(recall(&parameters), 1);
  parameters.effort = 0.01;
  EXPECT_LT(recall(&parameters), 1);

  index.add(1, queries);
  FaissId nearest = 0;
  index.assign(1, queries, &nearest);
  EXPECT_EQ(nearest, kRows);
}

}  // namespace
}  // namespace firth
