#include "tests/support/support.h"

#include <cmath>
#include <fstream>
#include <random>

#include <absl/time/clock.h>

namespace firth {

bool Eventually(absl::FunctionRef<bool()> condition) {
  for (const absl::Time end = absl::Now() + absl::Minutes(1); absl::Now() < end;
       absl::SleepFor(absl::Milliseconds(2))) {
    if (condition()) return true;
  }
  return false;
}

std::string ReadFile(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::string> WordsOf(const Lexicon& lexicon) {
  std::vector<std::string> words(lexicon.size());
  for (WordId id = 0; id < words.size(); ++id) words[id] = lexicon[id];
  return words;
}

FolderTest::FolderTest() : folder_(UniquePath(fs::temp_directory_path(), "firth-test-")) {
  fs::create_directories(folder_);
}

FolderTest::~FolderTest() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

fs::path FolderTest::Write(const std::string& name, std::string_view contents) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << contents;
  return folder_ / name;
}

Space RandomSpace(size_t rows, size_t dimension, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  Matrix centers(1 + rows / 50, dimension);
  for (size_t i = 0; i < centers.rows(); ++i)
    std::ranges::generate(centers[i], [&] { return 0.5F + normal(random); });
  Space space;
  space.vectors = Matrix(rows, dimension);
  Matrix& matrix = space.vectors.mutable_dense();
  for (size_t row = 0; row < rows; ++row) {
    const float length = std::exp(normal(random) / 2);
    std::ranges::transform(centers[random() % centers.rows()], matrix.data(row),
                           [&](float x) { return length * (x + normal(random)); });
    space.vocabulary.Add(fmt::format("w{}", row), rows - row);
  }
  space.record.set_metric(v1::METRIC_COSINE);
  return space;
}

Space SpaceOf(const std::vector<std::pair<std::string, std::vector<float>>>& rows) {
  Space space;
  space.vectors = Matrix(rows.size(), rows[0].second.size());
  Matrix& matrix = space.vectors.mutable_dense();
  for (const auto& [word, values] : rows)
    std::ranges::copy(values, matrix.data(space.vocabulary.Add(word, 0)));
  space.record.set_metric(v1::METRIC_COSINE);
  return space;
}

std::string TopicText(size_t lines, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string text;
  for (size_t line = 0; line < lines; ++line) {
    const char topic = "abcd"[random() % 4];
    for (size_t left = 5 + random() % 20; left > 0; --left) {
      const size_t word = random() % 16;
      text += word < 12 ? fmt::format("{}{}", topic, word) : word < 15 ? "the" : "of";
      text += left > 1 ? ' ' : '\n';
    }
  }
  return text;
}

double TopicAccuracy(const Space& space) {
  const Lexicon& words = space.vocabulary.words;
  const auto on_topic = [&](WordId id) { return words[id] != "the" && words[id] != "of"; };
  double right = 0;
  double asked = 0;
  for (WordId a = 0; a < words.size(); ++a) {
    if (!on_topic(a)) continue;
    std::pair<double, WordId> nearest = {-2, 0};
    for (WordId b = 0; b < words.size(); ++b) {
      if (b != a && on_topic(b))
        nearest = std::max(
            nearest,
            {PlainScore(space.vectors.Row(a), space.vectors.Row(b), v1::METRIC_COSINE), b});
    }
    right += words[nearest.second][0] == words[a][0];
    ++asked;
  }
  return right / asked;
}

double PlainScore(const std::vector<float>& a, const std::vector<float>& b, v1::Metric metric) {
  long double ab = 0;
  long double aa = 0;
  long double bb = 0;
  long double apart = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const long double x = a[i];
    const long double y = b[i];
    ab += x * y;
    aa += x * x;
    bb += y * y;
    apart += (x - y) * (x - y);
  }
  if (metric == v1::METRIC_EUCLIDEAN) return std::sqrt(apart);
  return metric == v1::METRIC_DOT || ab == 0 ? ab : ab / std::sqrt(aa * bb);
}

}  // namespace firth
