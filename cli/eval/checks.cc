#include "cli/eval/checks.h"

#include "cli/eval/evaluator.h"
#include "cli/eval/retrieval.h"

namespace firth {

StatusOr<Check> ReadCheck(const std::string& path) {
  if (std::error_code unknown; fs::is_directory(path, unknown))
    return ReadJudgedQueries(path, "test");
  return ReadTestSet(path);
}

StatusOr<CheckScore> ScoreCheck(const Client& client, const std::string& space,
                                const Check& check) {
  if (const auto* judged = std::get_if<JudgedQueries>(&check)) {
    FIRTH_ASSIGN_OR_RETURN(const RetrievalRun run, RunQueries(client, space, *judged));
    FIRTH_RETURN_IF_ERROR(CheckDocumentIds(run, *judged));
    const v1::Score score = ScoreRun(run, *judged).front();
    return CheckScore{score.set(), score.measure(), score.value()};
  }
  FIRTH_ASSIGN_OR_RETURN(const Evaluator evaluator,
                         Evaluator::Open(client, space, {.multiply = false}));
  FIRTH_ASSIGN_OR_RETURN(const std::vector<v1::Score> scores,
                         evaluator.Evaluate(std::get<TestSet>(check)));
  const v1::Score& score = scores.front();
  if (!score.has_value()) return Invalid("{} answers too little of {}", space, score.set());
  return CheckScore{score.set(), score.measure(), score.value() * score.answered() / score.asked()};
}

}  // namespace firth
