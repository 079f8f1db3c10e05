// What many tests share.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "lib/base/file.h"
#include "lib/base/reporter.h"
#include "lib/space/space.h"

#define ASSERT_OK(expression) ASSERT_EQ(::firth::StatusIn(expression), ::firth::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ(::firth::StatusIn(expression), ::firth::OkStatus())

// Skips a test that needs other people's data where there is none.
#define REQUIRE_TEST_DATA()                      \
  if (!::firth::fs::exists(::firth::TestData())) \
  GTEST_SKIP() << "no test data "                \
                  "in " FIRTH_TEST_DATA

namespace firth {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline Status StatusIn(const Status& status) { return status; }
template <typename T>
Status StatusIn(const StatusOr<T>& result) {
  return result.status();
}

// The value, or an exception that fails the test with the error.
template <typename T>
T Ok(StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// "CODE: message", or "OK".
template <typename Result>
std::string ErrorOf(const Result& result) {
  return StatusIn(result).ToString();
}

inline fs::path TestData() { return FIRTH_TEST_DATA; }

// Polls for up to a minute.
bool Eventually(absl::FunctionRef<bool()> condition);

std::string ReadFile(const fs::path& path);
std::vector<std::string> Split(const std::string& text, char separator);
std::vector<std::string> WordsOf(const Lexicon& lexicon);

// A test with a folder of its own, and a Reporter whose messages it can read.
class FolderTest : public testing::Test {
 protected:
  FolderTest();
  ~FolderTest() override;

  fs::path Write(const std::string& name, std::string_view contents) const;

  const fs::path folder_;
  std::ostringstream messages_;
  Reporter reporter_{messages_, false};
};

// Words w0, w1, ... in loose clusters around a common mean, with lengths that vary, as real ones
// do.
Space RandomSpace(size_t rows, size_t dimension, uint64_t seed);

Space SpaceOf(const std::vector<std::pair<std::string, std::vector<float>>>& rows);

// Lines that each mix the words of one of four topics, a0..a11 to d0..d11, with "the" and "of".
std::string TopicText(size_t lines, uint64_t seed);

// The share of TopicText's words whose nearest word, by a plain loop, has their topic.
double TopicAccuracy(const Space& space);

// In long double, by the definition.
double PlainScore(const std::vector<float>& a, const std::vector<float>& b, v1::Metric metric);

}  // namespace firth
