#include "cli/eval/evaluator.h"

#include <algorithm>
#include <set>

#include "cli/eval/batches.h"
#include "cli/eval/statistics.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

void SetAnswered(size_t answered, v1::Score& score) {
  score.set_answered(answered);
  score.set_skipped(score.asked() - answered);
}

// Over one section, or over the whole set if `section` is empty.
v1::Score Accuracy(v1::Score score, const char* measure, const std::string& section,
                   const TestSet& set, std::span<const Question> known,
                   std::span<const std::optional<bool>> outcomes) {
  const auto belongs = [&](const Question& question) {
    return section.empty() || question.group == section;
  };
  size_t answered = 0;
  double right = 0;
  for (size_t i = 0; i < known.size(); ++i) {
    answered += belongs(known[i]) && outcomes[i].has_value();
    right += belongs(known[i]) && outcomes[i].value_or(false);
  }
  score.set_measure(measure);
  score.set_section(section);
  score.set_asked(std::ranges::count_if(set.questions, belongs));
  SetAnswered(answered, score);
  if (answered > 0) score.set_value(right / answered);
  score.set_value_of_all(right / std::max(1U, score.asked()));
  if (!section.empty()) score.clear_unknown_words();
  return score;
}

template <typename Response>
bool FirstIs(const Response& response, const std::string& word) {
  return response.neighbors_size() > 0 &&
         Normalize(response.neighbors(0).word()) == Normalize(word);
}

}  // namespace

StatusOr<Evaluator> Evaluator::Open(const Client& client, const std::string& space,
                                    EvaluationOptions options) {
  Evaluator evaluator(client, options);
  FIRTH_ASSIGN_OR_RETURN(
      const auto page,
      client.Words(space, std::max(options.most_frequent, options.analogy_most_frequent)));
  evaluator.space_ = Pinned(page.space());
  v1::DescribeSpaceRequest request;
  request.set_space(evaluator.space_);
  FIRTH_ASSIGN_OR_RETURN(const auto described, client.Call(&Client::Stub::DescribeSpace, request));
  evaluator.tokenizer_version_ = described.record().options().tokenizer() == v1::TOKENIZER_UNICODE
                                     ? described.record().tokenizer_version()
                                     : 0;
  evaluator.spellings_.reserve(page.words_size());
  for (const v1::WordEntry& entry : page.words()) {
    evaluator.spellings_[Normalize(entry.word())].push_back(entry.index());
    evaluator.words_.push_back(entry.word());
  }
  return evaluator;
}

Evaluator::Known Evaluator::KnownPart(const TestSet& set, uint32_t cap) const {
  constexpr int kUnknownShown = 10;
  Known known;
  known.blank.set_space(space_);
  known.blank.set_set(set.name);
  known.blank.set_asked(set.questions.size());
  known.blank.set_vocabulary_cap(cap);
  auto& unknown = *known.blank.mutable_unknown_words();
  Tokenizer tokenizer(v1::TOKENIZER_UNICODE, tokenizer_version_);
  const auto find = [&](const std::string& word) {
    const auto found = spellings_.find(Normalize(word));
    if (found != spellings_.end() || tokenizer_version_ == 0) return found;
    // The corpus's Straße became strasse.
    const std::vector<std::string> tokens = tokenizer.Split(word);
    return tokens.size() == 1 ? spellings_.find(tokens[0]) : found;
  };
  for (Question question : set.questions) {
    const bool all_known = std::ranges::all_of(question.words, [&](std::string& word) {
      const auto found = find(word);
      if (found != spellings_.end() && found->second[0] < cap) {
        word = words_[found->second[0]];
        return true;
      }
      if (unknown.size() < kUnknownShown && std::count(unknown.begin(), unknown.end(), word) == 0)
        *unknown.Add() = word;
      return false;
    });
    if (all_known) known.questions.push_back(std::move(question));
  }
  return known;
}

StatusOr<Evaluator::Outcomes> Evaluator::AnswerAnalogies(const Known& known,
                                                         v1::Method method) const {
  Outcomes outcomes(known.questions.size());
  const auto fill = [&](size_t i, v1::AnalogyRequest& request) {
    const std::vector<std::string>& words = known.questions[i].words;
    request.set_a(words[0]);
    request.set_b(words[1]);
    request.set_c(words[2]);
    request.set_k(1);
    request.set_method(method);
    request.set_metric(v1::METRIC_COSINE);
    request.mutable_filter()->set_most_frequent(known.blank.vocabulary_cap());
    for (const std::string& word : std::span(words).first(3)) {
      for (const uint32_t other : std::span(spellings_.at(Normalize(word))).subspan(1)) {
        request.mutable_filter()->add_exclude(words_[other]);
      }
    }
  };
  FIRTH_RETURN_IF_ERROR(AskInBatches(client_, &Client::Stub::BatchAnalogy, space_, outcomes.size(),
                                     fill, [&](size_t i, const v1::AnalogyResponse& response) {
                                       outcomes[i] = FirstIs(response, known.questions[i].words[3]);
                                     }));
  return outcomes;
}

StatusOr<Evaluator::Outcomes> Evaluator::AnswerPairs(const Known& known) const {
  Outcomes outcomes(known.questions.size());
  const auto fill = [&](size_t i, v1::NeighborsRequest& request) {
    request.set_word(known.questions[i].words[0]);
    request.set_k(1);
    request.mutable_filter()->set_most_frequent(known.blank.vocabulary_cap());
  };
  FIRTH_RETURN_IF_ERROR(AskInBatches(client_, &Client::Stub::BatchNeighbors, space_,
                                     outcomes.size(), fill,
                                     [&](size_t i, const v1::NeighborsResponse& response) {
                                       outcomes[i] = FirstIs(response, known.questions[i].words[1]);
                                     }));
  return outcomes;
}

StatusOr<std::vector<std::optional<double>>> Evaluator::Closeness(
    std::span<const Question> questions) const {
  const size_t others = questions.empty() ? 1 : questions[0].words.size() - 1;
  std::vector<std::optional<double>> scores(questions.size() * others);
  const auto fill = [&](size_t i, v1::SimilarityRequest& request) {
    request.set_a(questions[i / others].words[0]);
    request.set_b(questions[i / others].words[1 + i % others]);
  };
  FIRTH_RETURN_IF_ERROR(AskInBatches(client_, &Client::Stub::BatchSimilarity, space_, scores.size(),
                                     fill, [&](size_t i, const v1::SimilarityResponse& response) {
                                       // In float, a word with itself ties with every other such
                                       // pair.
                                       const float score = response.score();
                                       scores[i] = response.metric() == v1::METRIC_EUCLIDEAN
                                                       ? -score
                                                       : score;
                                     }));
  return scores;
}

StatusOr<Evaluator::Outcomes> Evaluator::AnswerChoices(const Known& known) const {
  FIRTH_ASSIGN_OR_RETURN(const auto scores, Closeness(known.questions));
  Outcomes outcomes(known.questions.size());
  for (size_t i = 0; i < outcomes.size(); ++i) {
    const size_t choices = known.questions[i].words.size() - 1;
    const auto own = std::span(scores).subspan(i * choices, choices);
    if (std::ranges::count(own, std::optional<double>()) > 0) continue;
    // The right answer always comes first, so a tie must not count for it.
    outcomes[i] = own[0] > std::ranges::max(own.subspan(1));
  }
  return outcomes;
}

StatusOr<v1::Score> Evaluator::ScoreRatings(const Known& known) const {
  FIRTH_ASSIGN_OR_RETURN(const auto scores, Closeness(known.questions));
  std::vector<double> ours;
  std::vector<double> human;
  for (size_t i = 0; i < scores.size(); ++i) {
    if (const std::optional<double> score = scores[i]) {
      ours.push_back(*score);
      human.push_back(known.questions[i].rating);
    }
  }
  v1::Score score = known.blank;
  score.set_measure("spearman");
  SetAnswered(ours.size(), score);
  if (const auto correlation = Spearman(ours, human)) score.set_value(*correlation);
  return score;
}

StatusOr<v1::Score> Evaluator::ScoreCategories(const Known& known) const {
  // A word with no direction would fail the whole call.
  std::vector<Question> with_itself = known.questions;
  for (Question& question : with_itself) question.words.push_back(question.words[0]);
  FIRTH_ASSIGN_OR_RETURN(const auto usable, Closeness(with_itself));
  v1::ClusterRequest request;
  request.set_space(space_);
  std::vector<std::string> categories;
  for (size_t i = 0; i < usable.size(); ++i) {
    if (!usable[i]) continue;
    request.mutable_words()->add_words(known.questions[i].words[0]);
    categories.push_back(known.questions[i].group);
  }
  v1::Score score = known.blank;
  score.set_measure("purity");
  SetAnswered(categories.size(), score);
  if (categories.empty()) return score;
  request.set_clusters(std::set(categories.begin(), categories.end()).size());
  FIRTH_ASSIGN_OR_RETURN(const auto response, client_.Call(&Client::Stub::Cluster, request));
  score.set_value(Purity({response.clusters().data(), categories.size()}, categories));
  return score;
}

StatusOr<std::vector<v1::Score>> Evaluator::Evaluate(const TestSet& set) const {
  using Kind = TestSet::Kind;
  const bool own_cap = set.kind == Kind::kAnalogies && options_.analogy_most_frequent > 0;
  const Known known =
      KnownPart(set, own_cap ? options_.analogy_most_frequent : options_.most_frequent);
  std::vector<v1::Score> scores;
  if (set.kind == Kind::kRatings || set.kind == Kind::kCategories) {
    FIRTH_ASSIGN_OR_RETURN(scores.emplace_back(), set.kind == Kind::kRatings
                                                      ? ScoreRatings(known)
                                                      : ScoreCategories(known));
    return scores;
  }
  if (set.kind != Kind::kAnalogies) {
    const bool choices = set.kind == Kind::kChoices;
    FIRTH_ASSIGN_OR_RETURN(const Outcomes outcomes,
                           choices ? AnswerChoices(known) : AnswerPairs(known));
    return std::vector{Accuracy(known.blank, choices ? "accuracy" : "nearest", "", set,
                                known.questions, outcomes)};
  }
  std::vector<std::string> sections = {""};
  for (const Question& question : set.questions) {
    if (std::ranges::count(sections, question.group) == 0) sections.push_back(question.group);
  }
  for (const auto& [method, measure] :
       {std::pair{v1::METHOD_ADD, "3cosadd"}, {v1::METHOD_MULTIPLY, "3cosmul"}}) {
    if (method == v1::METHOD_MULTIPLY && !options_.multiply) break;
    FIRTH_ASSIGN_OR_RETURN(const Outcomes outcomes, AnswerAnalogies(known, method));
    for (const std::string& section : sections)
      scores.push_back(Accuracy(known.blank, measure, section, set, known.questions, outcomes));
  }
  return scores;
}

}  // namespace firth
