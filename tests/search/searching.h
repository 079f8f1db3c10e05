#pragma once

#include <string>
#include <vector>

#include "lib/base/random.h"
#include "tests/server/serving.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/train.h"

namespace firth {

using Ids = std::vector<std::string>;

// A server with the search space "s".
class SearchSpaceTest : public ServingTest {
 protected:
  // Small, so that it is quick. `options` are in the proto's text format.
  StatusOr<Space> TrainOn(std::string_view jsonl, const std::vector<std::string>& kept = {},
                          const std::string& options = "", const fs::path& pairs = {}) {
    v1::TrainingOptions given;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        "model: MODEL_SEARCH dim: 32 epochs: 1", &given));
    EXPECT_TRUE(google::protobuf::TextFormat::MergeFromString(options, &given));
    FIRTH_ASSIGN_OR_RETURN(const v1::TrainingOptions complete, CompleteOptions(given));
    return Train({.paths = {Write("docs.jsonl", jsonl)}, .kept_fields = kept}, complete,
                 {reporter_, folder_}, nullptr, pairs);
  }

  v1::SearchDocumentsResponse Search(const std::string& request) const {
    return Ok(Ask(&Stub::SearchDocuments, request));
  }

  Ids Found(const std::string& request) const {
    const v1::SearchDocumentsResponse response = Search(request);
    Ids ids;
    for (const auto& document : response.documents()) ids.push_back(document.id());
    return ids;
  }

  std::string Best(const std::string& text) const {
    const Ids ids = Found(fmt::format("text: '{}' k: 1", text));
    return ids.empty() ? "" : ids[0];
  }
};

inline std::string JsonLine(const std::string& id, const std::string& title,
                            const std::string& text, const std::string& more = "") {
  return fmt::format(R"({{"id": "{}", "title": "{}", "text": "{}"{}}})"
                     "\n",
                     id, title, text, more);
}

// Words that no stemmer changes, some far commoner than others. Two in three are the topic's own.
inline std::string MadeUpText(Random& random, uint32_t topic, size_t words) {
  constexpr std::array kSyllables = {"bak", "dop", "fuz", "gim", "hox", "kub", "lom", "nuk"};
  std::string text;
  for (size_t i = 0; i < words; ++i) {
    const uint32_t word = random.Below(1 + random.Below(64));
    text.append(kSyllables[word % 8]).append(kSyllables[word / 8]);
    if (i % 3 > 0) text.append(kSyllables[topic % 8]).append(kSyllables[topic / 8 % 8]);
    text += ' ';
  }
  return text;
}

}  // namespace firth
