#include <fstream>
#include <numeric>

#include "lib/base/random.h"
#include "lib/store/part_file.h"
#include "lib/store/stamp.h"
#include "lib/store/store.h"
#include "tests/support/support.h"

namespace firth {
namespace {

Array<uint32_t> Counting(size_t size) {
  Buffer<uint32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return Array(std::move(numbers));
}

class StoredParts : public FolderTest {
 protected:
  // Publishes a space with the part "extra", whose array "numbers" counts up to `size`.
  void PublishCounting(size_t size) {
    Space space = RandomSpace(40, 5, 1);
    space.parts["extra"].Put("numbers", Counting(size));
    ASSERT_OK(store_.Publish("s", space));
  }
  static Array<uint32_t> NumbersOf(const Space& space) {
    return Ok(space.parts.at("extra").Get<uint32_t>("numbers"));
  }

  std::vector<fs::path> Tables(uint32_t version) const {
    std::vector<fs::path> tables;
    for (const fs::path& file : fs::directory_iterator(store_.FolderOf({"s", version}))) {
      if (file.extension() == ".sst") tables.push_back(file);
    }
    std::ranges::sort(tables, std::greater(), [](const fs::path& f) { return fs::file_size(f); });
    return tables;
  }
  size_t SharedTables(uint32_t version) const {
    return std::ranges::count_if(
        Tables(version), [](const fs::path& file) { return fs::hard_link_count(file) > 1; });
  }
  void DamageTheMiddleOfTheLargestTable() const {
    const fs::path table = Tables(1)[0];
    std::fstream(table).seekp(fs::file_size(table) / 2) << "damage";
  }

  Store store_{folder_ / "store"};
};

TEST_F(StoredParts, ArraysOfAnySizeComeBackAlignedAndWhole) {
  Random random(1);
  Space space;
  for (size_t i = 0; i < 200; ++i) {
    std::vector<char> bytes(i < 140 ? i : random.Next() % 40'000);
    for (char& byte : bytes) byte = random.Next();
    // Names that are prefixes of each other, and keys on both sides of a varint's limit.
    const std::string name = "a" + std::string(i % 130, "-._x"[i % 4]) + std::to_string(i);
    space.parts[i % 2 == 0 ? "p" : "p.q"].Put(name, Array<char>::Copy(bytes));
  }
  space.parts["empty"];
  const Space back = Ok(store_.Load(Ok(store_.Publish("s", space))));
  ASSERT_EQ(back.parts.size(), 3);
  for (const auto& [part_name, part] : space.parts) {
    ASSERT_EQ(back.parts.at(part_name).arrays().size(), part.arrays().size());
    for (const auto& [name, array] : part.arrays()) {
      const auto stored = Ok(back.parts.at(part_name).Get<std::byte>(name));
      EXPECT_TRUE(std::ranges::equal(stored, array)) << name;
      EXPECT_EQ(reinterpret_cast<uintptr_t>(stored.data()) % 64, 0) << name;
    }
  }
  ASSERT_OK(store_.Verify({"s"}));
}

TEST_F(StoredParts, AnArrayOfSeveralValuesIsContiguous) {
  const size_t size = kPieceBytes / sizeof(uint32_t) + 5000;
  PublishCounting(size);
  EXPECT_TRUE(std::ranges::equal(NumbersOf(Ok(store_.Load({"s"}))), Counting(size)));
  // Each of its two values is aligned to a huge page, at the cost of at most one.
  EXPECT_LT(fs::file_size(Tables(1)[0]), size * sizeof(uint32_t) + 2 * kHugePageBytes + 100'000);
}

TEST_F(StoredParts, AStoredLexiconFindsItsWordsAndCanGrow) {
  PublishCounting(1);
  const Space space = Ok(store_.Load({"s"}, {.lazy = true}));
  Lexicon words = space.vocabulary.words;
  for (WordId id = 0; id < 40; ++id) EXPECT_EQ(words.Find(words[id]), id);
  EXPECT_EQ(words.Add("new"), std::pair(WordId{40}, true));
  EXPECT_EQ(words.Find(space.vocabulary.words[7]), 7);
  EXPECT_EQ(space.vocabulary.words.Find("new"), std::nullopt);
}

TEST_F(StoredParts, AVersionSharesTheFilesThatItDidNotChange) {
  PublishCounting(100);
  Space space = Ok(store_.Load({"s"}, {.lazy = true}));
  space.parts["more"].Put("numbers", Counting(3));
  ASSERT_OK(store_.Publish("s", space));
  EXPECT_EQ(SharedTables(2), 3);  // The words, the vectors and "extra".

  space.parts["extra"].Put("other", Counting(3));
  space.vectors.mutable_dense()[0][0] = 7;
  ASSERT_OK(store_.Publish("s", space));
  EXPECT_EQ(SharedTables(3), 1);
  EXPECT_EQ(Ok(store_.Load({"s", 3})).vectors.Row(0)[0], 7);
  EXPECT_EQ(Ok(store_.Load({"s", 2})).vectors.Row(0), RandomSpace(40, 5, 1).vectors.Row(0));
}

TEST_F(StoredParts, ADeletedVersionStillAnswersAndCanBePublishedAgain) {
  PublishCounting(100'000);
  const Space space = Ok(store_.Load({"s"}, {.lazy = true}));
  ASSERT_OK(store_.Delete("s", {1}));
  EXPECT_EQ(NumbersOf(space)[99'999], 99'999);
  ASSERT_OK(store_.Publish("s", space));
  EXPECT_TRUE(std::ranges::equal(NumbersOf(Ok(store_.Load({"s"}))), Counting(100'000)));
}

TEST_F(StoredParts, APublisherCanInsistOnTheVersionThatItRead) {
  const Space space = RandomSpace(4, 2, 1);
  EXPECT_TRUE(absl::IsAborted(store_.Publish("s", space, 1).status()));
  ASSERT_OK(store_.Publish("s", space, 0));
  ASSERT_OK(store_.Publish("s", space, 1));
  EXPECT_TRUE(absl::IsAborted(store_.Publish("s", space, 1).status()));
  EXPECT_THAT(Ok(store_.HistoryOf("s")).versions, ElementsAre(1, 2));
}

TEST_F(StoredParts, ALazyReaderMeetsDamageOnlyWhereItReads) {
  PublishCounting(100'000);
  DamageTheMiddleOfTheLargestTable();
  EXPECT_TRUE(absl::IsDataLoss(store_.Load({"s"}).status()));
  Space space = Ok(store_.Load({"s"}, {.lazy = true}));
  const Array<uint32_t> numbers = NumbersOf(space);
  EXPECT_EQ(numbers[0], 0);
  EXPECT_EQ(numbers[99'999], 99'999);
  EXPECT_THROW(numbers.subspan(45'000, 10'000), DamagedError);
  EXPECT_THROW(numbers.span(), DamagedError);
  // A copy would give the damage a fresh checksum.
  space.parts["renamed"] = space.parts["extra"];
  EXPECT_TRUE(absl::IsDataLoss(store_.Publish("s", space).status()));
}

TEST_F(StoredParts, AFileIsVerifiedAgainOnlyOnceItHasBeenWrittenTo) {
  PublishCounting(100'000);
  const Space held = Ok(store_.Load({"s"}));
  const fs::file_time_type written = fs::last_write_time(Tables(1)[0]);
  DamageTheMiddleOfTheLargestTable();
  fs::last_write_time(Tables(1)[0], written);
  ASSERT_OK(store_.Load({"s"}));
  EXPECT_TRUE(absl::IsDataLoss(store_.Verify({"s"})));
  fs::last_write_time(Tables(1)[0], written + std::chrono::seconds(1));
  EXPECT_TRUE(absl::IsDataLoss(store_.Load({"s"}).status()));
}

TEST_F(StoredParts, AStampTellsOverwritingFromReplacing) {
  PublishCounting(100'000);
  const fs::path folder = store_.FolderOf({"s", 1});
  fs::last_write_time(Tables(1)[0], fs::file_time_type::clock::now() - std::chrono::hours(1));
  const Stamp loaded = Stamp::Of(folder);
  ASSERT_OK(store_.Publish("s", Ok(store_.Load({"s"}))));
  EXPECT_EQ(Stamp::Of(folder), loaded);
  ASSERT_OK(ReplaceFile(Tables(1)[1], ReadFile(Tables(1)[1])));
  EXPECT_NE(Stamp::Of(folder), loaded);
  EXPECT_FALSE(Stamp::Of(folder).Overwrites(loaded));
  DamageTheMiddleOfTheLargestTable();
  EXPECT_TRUE(Stamp::Of(folder).Overwrites(loaded));
}

TEST_F(StoredParts, AnotherMachinesStagingFolderStaysWhileItMayBeInUse) {
  const fs::path staging = store_.root() / ".staging-elsewhere-1-0";
  fs::create_directories(staging);
  std::ofstream(staging / "table-0") << "under way";
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  fs::last_write_time(staging, long_ago);
  PublishCounting(1);
  ASSERT_TRUE(fs::exists(staging / "table-0"));
  fs::last_write_time(staging / "table-0", long_ago);
  PublishCounting(1);
  EXPECT_FALSE(fs::exists(staging));
}

TEST(QuantizedMatrices, AValueMovesByAtMostHalfAStep) {
  using enum QuantizedMatrix::Precision;
  Space space = RandomSpace(50, 37, 1);
  Matrix& matrix = space.vectors.mutable_dense();
  std::ranges::fill(matrix[3], 0);
  for (const auto& [precision, steps] :
       {std::pair{kInt8, 127.0}, {kInt16, 32767}, {kFloat, 1e99}}) {
    const QuantizedMatrix rounded(matrix, precision);
    for (size_t row = 0; row < matrix.rows(); ++row) {
      const auto [least, most] = std::ranges::minmax(matrix[row]);
      EXPECT_THAT(rounded[row],
                  testing::Pointwise(testing::FloatNear(0.51 * std::max(-least, most) / steps),
                                     space.vectors.Row(row)));
    }
  }
}

}  // namespace
}  // namespace firth
