#include <random>

#include <absl/time/clock.h>

#include "lib/base/input.h"
#include "lib/base/machine.h"
#include "lib/base/parallel.h"
#include "tests/support/support.h"

namespace firth {
namespace {

using Basics = FolderTest;

TEST_F(Basics, TheTightestCgroupLimitWins) {
  Write("cpu.max", "max 100000\n");
  Write("pods/cpu.max", "150000 100000\n");
  Write("pods/one/cpu.max", "400000 100000\n");
  Write("pods/memory.max", "max\n");
  Write("pods/one/memory.max", "1073741824\n");
  const CgroupLimits limits = ReadCgroupLimits(folder_, "pods/one");
  EXPECT_EQ(limits.cores, 1.5);
  EXPECT_EQ(limits.memory_bytes, 1 << 30);
  EXPECT_EQ(ReadCgroupLimits(folder_, "").cores, std::nullopt);
}

TEST_F(Basics, CgroupV1QuotasCount) {
  Write("cpu/cpu.cfs_period_us", "100000\n");
  Write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(ReadCgroupLimits(folder_, "").cores, std::nullopt);
  Write("cpu/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(ReadCgroupLimits(folder_, "").cores, 3);
}

TEST_F(Basics, ABufferIsZeroWhereverItGrows) {
  std::mt19937 random(1);
  Buffer<int> buffer;
  std::vector<int> plain;
  for (int round = 1; round < 40; ++round) {
    const size_t size = random() % (round % 3 == 0 ? 900'000 : 3000);
    buffer.Resize(size);
    plain.resize(size);
    ASSERT_TRUE(std::ranges::equal(buffer, plain));
    std::ranges::fill(buffer, round);
    std::ranges::fill(plain, round);
  }
}

TEST_F(Basics, OrderedTasksFinishInOrderAndStopAtAnError) {
  std::vector<size_t> finished;
  const Status status = RunTasksInOrder(
      4, 100, [](size_t task, size_t) { return task == 50 ? Invalid("fifty") : OkStatus(); },
      [&](size_t task, size_t) {
        finished.push_back(task);
        return OkStatus();
      });
  EXPECT_EQ(MessageOf(status), "fifty");
  EXPECT_THAT(finished.size(), AllOf(testing::Ge(47), testing::Le(50)));
  for (size_t i = 0; i < finished.size(); ++i) EXPECT_EQ(finished[i], i);
}

TEST_F(Basics, LinesSurviveAnyEndingAndAnyReadSize) {
  std::mt19937 random(2);
  std::vector<std::string> lines;
  std::string text;
  for (int i = 0; i < 200; ++i) {
    text += lines.emplace_back(i % 9 == 0 ? 4090 + i / 18 : 1 + random() % 30, 'x');
    text += std::array{"\n", "\r\n", "\r"}[random() % 3];
  }
  std::string_view rest = text;
  Input input("text", [&](std::span<char> out) -> StatusOr<size_t> {
    const size_t size = rest.copy(out.data(), 1 + random() % 5000);
    rest.remove_prefix(size);
    return size;
  });
  for (const std::string& line : lines) ASSERT_EQ(Ok(input.ReadLine(10'000)), line);
  EXPECT_EQ(Ok(input.ReadLine(10'000)), std::nullopt);
}

TEST_F(Basics, AFailedReplacementLeavesTheOldFileAlone) {
  const fs::path path = Write("file", "old");
  EXPECT_FALSE(ReplaceFile(path, [](const File& file) {
                 return file.Write("new").ok() ? Invalid("no") : OkStatus();
               }).ok());
  EXPECT_EQ(ReadFile(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(Basics, OnlyATerminalGetsABar) {
  for (const bool terminal : {true, false}) {
    std::ostringstream out;
    Reporter reporter(out, terminal);
    reporter.Begin("training", 100, "tokens");
    absl::SleepFor(absl::Milliseconds(110));
    reporter.Advance(50, 1.25);
    reporter.Note("done");
    if (terminal) {
      EXPECT_THAT(out.str(), AllOf(HasSubstr("[########        ]  50%"),
                                   HasSubstr("tokens/s  loss 1.2500"), HasSubstr("left")));
    } else {
      EXPECT_EQ(out.str(), "done\n");
    }
  }
}

}  // namespace
}  // namespace firth
