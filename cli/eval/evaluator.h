#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "cli/eval/test_set.h"
#include "firth/client.h"
#include "firth/v1/evaluation.pb.h"

namespace firth {

struct EvaluationOptions {
  // Words beyond these are unknown. 300,000 is gensim's default too.
  uint32_t most_frequent = 300'000;
  uint32_t analogy_most_frequent = 0;  // If not 0, it takes that one's place for analogies.
  bool multiply = true;                // Whether analogies are also answered by 3CosMul.
};

// Scores one version of a space through the service, by gensim's protocol: case is ignored, a word
// stands for its most frequent spelling, and a question with an unknown word is skipped.
class Evaluator {
 public:
  static StatusOr<Evaluator> Open(const Client& client, const std::string& space,
                                  EvaluationOptions options);

  StatusOr<std::vector<v1::Score>> Evaluate(const TestSet& set) const;

 private:
  // Questions whose words are all known, in the space's spelling.
  struct Known {
    std::vector<Question> questions;
    v1::Score blank;  // With all but the measure, the section and the results filled in.
  };
  // Whether each question was answered rightly; nothing where the space could not answer.
  using Outcomes = std::vector<std::optional<bool>>;

  Evaluator(Client client, EvaluationOptions options)
      : client_(std::move(client)), options_(options) {}

  Known KnownPart(const TestSet& set, uint32_t cap) const;
  // Each first word's score with each other word of its question, higher for nearer.
  StatusOr<std::vector<std::optional<double>>> Closeness(std::span<const Question> questions) const;

  StatusOr<Outcomes> AnswerAnalogies(const Known& known, v1::Method method) const;
  StatusOr<Outcomes> AnswerChoices(const Known& known) const;
  StatusOr<Outcomes> AnswerPairs(const Known& known) const;
  StatusOr<v1::Score> ScoreRatings(const Known& known) const;
  StatusOr<v1::Score> ScoreCategories(const Known& known) const;

  Client client_;
  EvaluationOptions options_;
  std::string space_;
  uint32_t tokenizer_version_ = 0;
  std::vector<std::string> words_;
  std::unordered_map<std::string, std::vector<uint32_t>> spellings_;  // By normalised form.
};

}  // namespace firth
