#include <absl/strings/str_split.h>

#include "cli/eval/evaluator.h"
#include "cli/session.h"
#include "lib/text/utf8.h"

namespace firth::cli {

namespace {

const char* KindName(TestSet::Kind kind) {
  constexpr std::array kNames = {"analogies", "rated pairs", "synonym choices",
                                 "words with categories", "pairs of words"};
  return kNames[static_cast<size_t>(kind)];
}

std::string Figure(bool known, double value) { return known ? fmt::format("{:.4f}", value) : "-"; }

// One row for each measure, and four columns for each space.
void PrintScores(const std::vector<std::vector<v1::Score>>& by_space) {
  fmt::print("set\tmeasure\tasked\tvocabulary cap");
  for (const auto& scores : by_space)
    fmt::print("\t{}\tof all\tanswered\tskipped", scores[0].space());
  for (size_t row = 0; row < by_space[0].size(); ++row) {
    const v1::Score& first = by_space[0][row];
    fmt::print("\n{}{}{}\t{}\t{}\t{}", first.set(), first.section().empty() ? "" : ": ",
               first.section(), first.measure(), first.asked(), first.vocabulary_cap());
    for (const auto& scores : by_space) {
      const v1::Score& score = scores[row];
      fmt::print("\t{}\t{}\t{}\t{}", Figure(score.has_value(), score.value()),
                 Figure(score.has_value_of_all(), score.value_of_all()), score.answered(),
                 score.skipped());
    }
  }
  fmt::print("\n");
}

StatusOr<std::vector<v1::Score>> ScoreSpace(const Client& client, const std::string& space,
                                            const std::vector<TestSet>& sets,
                                            const EvaluationOptions& options) {
  FIRTH_ASSIGN_OR_RETURN(const Evaluator evaluator,
                         Evaluator::Open(client, EscapeInvalidUtf8(space), options));
  std::vector<v1::Score> all;
  for (const TestSet& set : sets) {
    FIRTH_ASSIGN_OR_RETURN(const std::vector<v1::Score> scores, evaluator.Evaluate(set));
    const v1::Score& whole = scores[0];
    std::string examples;
    for (const std::string& word : whole.unknown_words())
      examples += (examples.empty() ? ", for words such as " : ", ") + Quoted(word);
    Console().Note(fmt::format("{}, {}: {} asked, {} answered, {} skipped{}", whole.space(),
                               set.name, whole.asked(), whole.answered(), whole.skipped(),
                               examples));
    if (whole.answered() == 0) {
      return Invalid(
          "{} answers no question of {}, which was taken for {}: check its columns and its "
          "language",
          whole.space(), set.name, KindName(set.kind));
    }
    all.insert(all.end(), scores.begin(), scores.end());
  }
  return all;
}

}  // namespace

Status EvalCommand(CLI::App& app, Parse parse) {
  Introduce(app, "eval", "Score spaces on analogies, ratings, synonym choices and categories",
            "firth eval news,news@1 questions-words.txt wordsim353.tsv");
  std::string names;
  std::vector<std::string> files;
  EvaluationOptions options;
  app.add_option("SPACE", names, "NAME or NAME@VERSION; several, with commas, are set side by side")
      ->required();
  app.add_option("FILES", files, "Test sets; their content tells their kind")->required();
  const CLI::Validator positive = CLI::Range(1, INT_MAX).description("");
  app.add_option("--most-frequent", options.most_frequent, "Other words count as unknown")
      ->check(positive)
      ->capture_default_str();
  app.add_option("--analogy-most-frequent", options.analogy_most_frequent,
                 "The same, for analogies alone")
      ->check(positive);
  app.add_flag("!--no-cosmul", options.multiply, "Answer analogies by 3CosAdd only");
  Session session(app);
  return parse([&] {
    std::vector<TestSet> sets;
    for (const std::string& file : files) {
      FIRTH_ASSIGN_OR_RETURN(sets.emplace_back(), ReadTestSet(file));
    }
    FIRTH_ASSIGN_OR_RETURN(const Client client, session.Connect());
    std::vector<std::vector<v1::Score>> by_space;
    v1::Evaluation evaluation;
    for (const std::string& name : std::vector<std::string>(absl::StrSplit(names, ','))) {
      FIRTH_ASSIGN_OR_RETURN(by_space.emplace_back(), ScoreSpace(client, name, sets, options));
      evaluation.mutable_scores()->Add(by_space.back().begin(), by_space.back().end());
    }
    session.json ? Session::PrintJson(evaluation) : PrintScores(by_space);
    return OkStatus();
  });
}

}  // namespace firth::cli
