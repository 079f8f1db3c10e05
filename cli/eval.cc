#include <absl/strings/str_split.h>

#include "cli/eval/evaluator.h"
#include "cli/eval/retrieval.h"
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

// One row for each measure, and for each space its score and that of its keywords alone.
void PrintRetrievalScores(const std::vector<std::vector<v1::Score>>& by_space) {
  fmt::print("set\tmeasure\tqueries");
  for (const auto& scores : by_space)
    fmt::print("\t{}{}", scores[0].space(),
               scores[0].has_keywords_value() ? "\tkeywords only" : "");
  for (size_t row = 0; row < by_space[0].size(); ++row) {
    const v1::Score& first = by_space[0][row];
    fmt::print("\n{}\t{}\t{}", first.set(), first.measure(), first.asked());
    for (const auto& scores : by_space) {
      fmt::print("\t{:.4f}", scores[row].value());
      if (scores[row].has_keywords_value()) fmt::print("\t{:.4f}", scores[row].keywords_value());
    }
  }
  fmt::print("\n");
}

StatusOr<std::vector<v1::Score>> ScoreSearch(const Client& client, const std::string& space,
                                             const std::vector<JudgedQueries>& collections,
                                             const std::string& run_file) {
  std::vector<v1::Score> all;
  for (const JudgedQueries& judged : collections) {
    FIRTH_ASSIGN_OR_RETURN(const RetrievalRun run,
                           RunQueries(client, EscapeInvalidUtf8(space), judged));
    FIRTH_RETURN_IF_ERROR(CheckDocumentIds(run, judged));
    if (!run_file.empty()) {
      FIRTH_ASSIGN_OR_RETURN(const std::string text, TrecRunText(run, judged));
      FIRTH_RETURN_IF_ERROR(ReplaceFile(run_file, text));
    }
    const std::vector<v1::Score> scores = ScoreRun(run, judged);
    Console().Note(fmt::format("{}, {}: {} queries, of which {} found nothing", run.space,
                               judged.name, scores[0].asked(), scores[0].skipped()));
    if (judged.without_text > 0)
      Console().Note(
          fmt::format("left out {} judged queries that have no text", judged.without_text));
    all.insert(all.end(), scores.begin(), scores.end());
  }
  return all;
}

}  // namespace

Status EvalCommand(CLI::App& app, Parse parse) {
  Introduce(app, "eval", "Score spaces on judged searches, analogies, ratings and more",
            "firth eval news,news@1 questions-words.txt wordsim353.tsv");
  std::string names;
  std::vector<std::string> files;
  EvaluationOptions options;
  app.add_option("SPACE", names, "NAME or NAME@VERSION; several, with commas, are set side by side")
      ->required();
  app.add_option("FILES", files,
                 "Test sets, whose content tells their kind, or folders of queries and judgements")
      ->required();
  const CLI::Validator positive = CLI::Range(1, INT_MAX).description("");
  app.add_option("--most-frequent", options.most_frequent, "Other words count as unknown")
      ->check(positive)
      ->capture_default_str();
  app.add_option("--analogy-most-frequent", options.analogy_most_frequent,
                 "The same, for analogies alone")
      ->check(positive);
  app.add_flag("!--no-cosmul", options.multiply, "Answer analogies by 3CosAdd only");
  std::string split = "test";
  app.add_option("--split", split,
                 "Of several files of queries or judgements, a part of one's name")
      ->capture_default_str();
  std::string run_file;
  app.add_option("--run", run_file, "Write the search results there, as trec_eval reads them")
      ->type_name("FILE");
  Session session(app);
  return parse([&] {
    const std::vector<std::string> spaces = absl::StrSplit(names, ',');
    std::vector<TestSet> sets;
    std::vector<JudgedQueries> collections;
    for (const std::string& file : files) {
      if (std::error_code unknown; fs::is_directory(file, unknown)) {
        FIRTH_ASSIGN_OR_RETURN(collections.emplace_back(), ReadJudgedQueries(file, split));
      } else {
        FIRTH_ASSIGN_OR_RETURN(sets.emplace_back(), ReadTestSet(file));
      }
    }
    if (!run_file.empty() && spaces.size() * collections.size() != 1)
      return Invalid("--run needs one space, and one folder of queries and judgements");
    FIRTH_ASSIGN_OR_RETURN(const Client client, session.Connect());
    std::vector<std::vector<v1::Score>> of_words;
    std::vector<std::vector<v1::Score>> of_search;
    v1::Evaluation evaluation;
    for (const std::string& name : spaces) {
      if (!sets.empty()) {
        FIRTH_ASSIGN_OR_RETURN(of_words.emplace_back(), ScoreSpace(client, name, sets, options));
        evaluation.mutable_scores()->Add(of_words.back().begin(), of_words.back().end());
      }
      FIRTH_ASSIGN_OR_RETURN(of_search.emplace_back(),
                             ScoreSearch(client, name, collections, run_file));
      evaluation.mutable_scores()->Add(of_search.back().begin(), of_search.back().end());
    }
    if (session.json) Session::PrintJson(evaluation);
    if (!session.json && !sets.empty()) PrintScores(of_words);
    if (!session.json && !collections.empty()) PrintRetrievalScores(of_search);
    return OkStatus();
  });
}

}  // namespace firth::cli
