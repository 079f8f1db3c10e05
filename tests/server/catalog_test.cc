// How a server follows its store.
#include <sys/inotify.h>
#include <unistd.h>

#include <fstream>

#include "server/catalog/stored_neighbors.h"
#include "tests/server/serving.h"

namespace firth {
namespace {

using Following = ServingTest;

TEST_F(Following, AVersionThatArrivesFileByFileIsServedOnceItIsWhole) {
  Publish(RandomSpace(50, 4, 1));
  const Store other(folder_ / "other");
  Ok(other.Publish("s", RandomSpace(50, 4, 2)));
  Catalog catalog(store_, {.serving = true}, log_);
  const fs::path from = other.FolderOf({"s", 1});
  const fs::path to = store_.FolderOf({"s", 2});
  fs::create_directory(to);
  for (const fs::path& file : fs::recursive_directory_iterator(from)) {
    catalog.Refresh();
    fs::is_directory(file) ? fs::create_directory(to / fs::relative(file, from))
                           : fs::copy_file(file, to / fs::relative(file, from));
  }
  EXPECT_GE(catalog.failed_loads(), 1);
  catalog.Refresh();
  EXPECT_EQ(catalog.Find({"s"})->ref.version, 2);
}

TEST_F(Following, AVersionThatIsDamagedInPlaceGivesWayToTheOneBefore) {
  for (int seed = 1; seed <= 2; ++seed) Publish(RandomSpace(50, 4, seed));
  Catalog catalog(store_, {.serving = true}, log_);
  catalog.Refresh();
  for (const fs::path& file : fs::recursive_directory_iterator(store_.FolderOf({"s", 2}))) {
    if (file.extension() != ".sst") continue;
    std::fstream(file, std::ios::in | std::ios::out).seekp(200).write("damage", 6);
    // The file system's clock may not have ticked since the version was published.
    fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(1));
  }
  catalog.Refresh();
  EXPECT_EQ(catalog.Find({"s"})->ref.version, 1);
}

TEST_F(Following, AVersionThatWouldNotFitIsRefusedAndPinnedOnesGiveWay) {
  for (int i = 0; i < 2; ++i) Publish(RandomSpace(5000, 4, 1));
  const size_t bytes = Ok(Snapshot::PrivateBytes(store_, {"s", 1}, std::nullopt));
  // There is room for two such versions, but not for three.
  MemoryBudget budget(0, 3 * bytes);
  Catalog catalog(store_, {.serving = true, .memory = &budget}, log_);
  catalog.Refresh();
  EXPECT_OK(catalog.Load({"s", 1}));
  Publish(RandomSpace(5000, 4, 1));
  catalog.Refresh();
  EXPECT_EQ(catalog.Find({"s"})->ref.version, 3);
  EXPECT_EQ(budget.used_by_versions(), bytes);

  Publish(RandomSpace(50'000, 4, 1));
  catalog.Refresh();
  EXPECT_EQ(catalog.Find({"s"})->ref.version, 3);
  EXPECT_THAT(ErrorOf(catalog.Load({"s", 4})), HasSubstr("RESOURCE_EXHAUSTED: s@4: it needs"));
  EXPECT_THAT(log_text_.str(), HasSubstr(R"("event":"version refused","space":"s@4")"));
}

TEST_F(Following, AnIdleServerOpensNoDatabase) {
  Publish(RandomSpace(500, 8, 1));
  Catalog catalog(store_, {.serving = true}, log_);
  const Catalog::Handle snapshot = Ok(catalog.Load({"s"}));
  ComputeNeighbors(*snapshot, 200, 1, [](size_t) { return true; });
  ASSERT_OK(SaveNeighbors(store_, *snapshot));
  const int events = inotify_init1(IN_NONBLOCK);
  for (const fs::path& file : fs::recursive_directory_iterator(store_.root())) {
    if (file.extension() != ".sst") continue;
    ASSERT_GE(inotify_add_watch(events, file.c_str(), IN_OPEN), 0);
  }
  std::atomic<int> polls = 0;
  const Maintenance maintenance(catalog, {.poll_seconds = 0.002, .precompute_words = 200}, log_,
                                [&] { ++polls; });
  // It may look once, and then no more.
  EXPECT_TRUE(Eventually([&] {
    const int before = polls;
    Eventually([&] { return polls > before + 50; });
    std::array<char, 65536> buffer;
    return read(events, buffer.data(), buffer.size()) <= 0;
  }));
  close(events);
}

TEST_F(Following, APinnedVersionGetsAnApproximateIndex) {
  Publish(RandomSpace(20'000, 8, 1));
  Serve(RandomSpace(10, 8, 1));
  const char* request = "space: 's@1' vector { values: [1, 2, 3, 4, 5, 6, 7, 8] } recall: 0.9";
  EXPECT_TRUE(Eventually([&] { return Ok(Ask(&Stub::Neighbors, request)).approximate(); }));
}

TEST_F(Following, MetricsCountEachServedSpacesTraffic) {
  Serve(RandomSpace(50, 4, 1));
  EXPECT_OK(Ask(&Stub::Neighbors, "word: 'w1'"));
  EXPECT_OK(Ask(&Stub::Neighbors, "word: 'w1' filter { min_score: 2 }"));
  EXPECT_OK(Ask(&Stub::GetVectors, "words: ['w1', 'nothing', 'w2']"));
  EXPECT_FALSE(Ask(&Stub::Neighbors, "space: 'unheard' word: 'w1'").ok());
  const std::string metrics = host_->RenderMetrics();
  for (const char* line :
       {"calls_total{space=\"s\"} 3\n", "lookups_total{space=\"s\"} 5\n",
        "unknown_words_total{space=\"s\"} 1\n", "searches_total{space=\"s\"} 2\n",
        "empty_searches_total{space=\"s\"} 1\n", "age_seconds{space=\"s\"} "})
    EXPECT_THAT(metrics, HasSubstr(std::string("firth_space_") + line));
  EXPECT_THAT(metrics, Not(HasSubstr("unheard")));
  ASSERT_OK(store_.Delete("s", {1}));
  EXPECT_TRUE(
      Eventually([&] { return host_->RenderMetrics().find("space=") == std::string::npos; }));
}

}  // namespace
}  // namespace firth
