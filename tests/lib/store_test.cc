#include <fstream>
#include <set>

#include "lib/store/database.h"
#include "lib/store/store.h"
#include "tests/support/support.h"

namespace firth {
namespace {

class Stores : public FolderTest {
 protected:
  uint32_t Publish(uint64_t seed) {
    return Ok(store_.Publish("s", RandomSpace(40, 5, seed))).version;
  }
  uint32_t Current() { return Ok(store_.Resolve({"s"})).version; }

  Store store_{folder_ / "store"};
};

bool SameSpace(const Space& a, const Space& b) {
  bool same = WordsOf(a.vocabulary.words) == WordsOf(b.vocabulary.words) &&
              a.vocabulary.counts == b.vocabulary.counts;
  for (size_t row = 0; same && row < a.vectors.rows(); ++row)
    same = a.vectors.Row(row) == b.vectors.Row(row);
  return same;
}

TEST_F(Stores, KeepEveryValueAcrossBlocks) {
  Space space = RandomSpace(3000, 301, 1);
  space.vocabulary.counts[0] = 5'000'000'000;
  space.record.mutable_options()->set_window(7);
  const Space back = Ok(store_.Load(Ok(store_.Publish("s", space))));
  EXPECT_TRUE(SameSpace(back, space));
  EXPECT_EQ(back.record.options().window(), 7);
  EXPECT_EQ(back.record.format_version(), 2);
  EXPECT_EQ(Ok(store_.Describe({"s"})).words(), 3000);
}

TEST_F(Stores, ARollbackHoldsUntilTheNextVersion) {
  for (const uint32_t version : {1, 2, 3}) EXPECT_EQ(Publish(version), version);
  EXPECT_EQ(Ok(store_.RollBack({"s"})).version, 2);
  EXPECT_EQ(Ok(store_.RollBack({"s"})).version, 1);
  EXPECT_THAT(ErrorOf(store_.RollBack({"s"})), HasSubstr("no earlier version"));
  EXPECT_TRUE(SameSpace(Ok(store_.Load({"s"})), RandomSpace(40, 5, 1)));
  EXPECT_EQ(Publish(4), 4);
  EXPECT_EQ(Current(), 4);
}

TEST_F(Stores, NumbersAreNeverUsedAgain) {
  Publish(1);
  Publish(2);
  EXPECT_THAT(ErrorOf(store_.Delete("s", {2})), HasSubstr("is current"));
  ASSERT_OK(store_.RollBack({"s", 1}));
  ASSERT_OK(store_.Delete("s", {2}));
  EXPECT_THAT(ErrorOf(store_.Load({"s", 2})),
              HasSubstr("NOT_FOUND: no version 2 of 's': it has 1"));
  ASSERT_OK(store_.Delete("s", {1}));
  EXPECT_THAT(Ok(store_.Names()), ElementsAre());
  EXPECT_EQ(Publish(3), 3);
  EXPECT_EQ(Current(), 3);
}

TEST_F(Stores, ANameCannotLeaveTheStore) {
  for (const char* name : {"", "..", "../x", "a/b", ".hidden", "a b", "a@", "a@0", "a@x", "a@-1"}) {
    EXPECT_FALSE(SpaceRef::Parse(name).ok()) << name;
    EXPECT_FALSE(store_.Publish(name, RandomSpace(2, 2, 1)).ok()) << name;
  }
}

TEST_F(Stores, ReadingWritesNothing) {
  Publish(1);
  const auto listing = [&] {
    std::set<std::pair<fs::path, fs::file_time_type>> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder_))
      files.emplace(entry.path(), entry.last_write_time());
    return files;
  };
  const auto before = listing();
  ASSERT_OK(store_.Load({"s"}));
  EXPECT_EQ(listing(), before);
}

TEST_F(Stores, ANewerFormatAsksForAnUpgrade) {
  v1::SpaceRecord record;
  record.set_format_version(99);
  const std::string bytes = record.SerializeAsString();
  fs::create_directories(store_.FolderOf({"s", 1}));
  ASSERT_OK(WriteDatabase(store_.FolderOf({"s", 1}), {{"record", ViewOf(bytes)}}));
  EXPECT_THAT(ErrorOf(store_.Load({"s"})), HasSubstr("upgrade firth"));
}

TEST_F(Stores, ANewerTokenizerAsksForAnUpgrade) {
  Space space = RandomSpace(2, 2, 1);
  space.record.set_tokenizer_version(99);
  EXPECT_THAT(ErrorOf(store_.Load(Ok(store_.Publish("s", space)))), HasSubstr("upgrade firth"));
}

TEST_F(Stores, AFlippedByteIsReportedOrHarmless) {
  Publish(1);
  const Space original = RandomSpace(40, 5, 1);
  int reported = 0;
  for (const fs::path& file : fs::directory_iterator(store_.FolderOf({"s", 1}))) {
    const std::string whole = ReadFile(file);
    for (size_t at = 0; at < whole.size();
         at += file.extension() == ".sst" ? 7 : 1 + whole.size() / 50) {
      std::string damaged = whole;
      damaged[at] ^= 0x10;
      std::ofstream(file) << damaged;
      const StatusOr<Space> space = store_.Load({"s"});
      reported += !space.ok();
      ASSERT_TRUE(space.ok() ? SameSpace(*space, original) : absl::IsDataLoss(space.status()))
          << file << " at " << at;
    }
    std::ofstream(file) << whole;
  }
  EXPECT_GT(reported, 200);
}

}  // namespace
}  // namespace firth
