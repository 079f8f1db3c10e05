#include "lib/search/candidate_texts.h"

#include <algorithm>

#include "lib/search/ranking.h"

namespace firth {

void CandidateTexts::Add(std::string_view text) {
  passages_.Add({.body = text}, analyzer_);
  first_passages_.push_back(passages_.list.size());
  const TextModel& model = collection_.model();
  while (word_terms_.size() < passages_.words.size()) {
    const std::string stem = analyzer_.Stem(passages_.words.words[word_terms_.size()]);
    word_terms_.push_back(model.RowOf(stem).value_or(model.size() + stems_.Add(stem).first));
  }
}

WordCoverage CandidateTexts::CoverageOf(size_t text) const {
  WordCoverage coverage;
  for (size_t i = first_passages_[text]; i < first_passages_[text + 1]; ++i) {
    for (const Token word : passages_.TokensOf(passages_.list[i])) {
      if ((word & kJoinedToken) == 0)
        coverage.Add(passages_.words.words[word], word_terms_[word] < collection_.model().size());
    }
  }
  return coverage;
}

std::vector<std::optional<double>> CandidateTexts::Rank(const TextQuery& query) const {
  const TextModel& model = collection_.model();
  std::vector<Token> tokens = passages_.tokens;
  ToTerms(word_terms_, tokens);
  const QuantizedMatrix vectors = EmbedPassages(model, passages_.list, tokens, 1);
  std::vector<TermId> ids;
  for (const QueryTerm& term : query.terms) {
    const std::optional<WordId> own = stems_.Find(term.stem);
    ids.push_back(term.row.value_or(own ? model.size() + *own : kAbsentTerm));
  }
  std::vector<PassageView> views;
  std::vector<bool> titled;
  for (const Passage& passage : passages_.list) {
    views.push_back({passage, std::span(tokens).subspan(passage.first_token, passage.tokens), ids,
                     vectors.Bytes(views.size())});
    titled.push_back(std::ranges::count(query.titles, passages_.titles[passage.document]) > 0);
  }
  const std::vector<Score> scores = RankPassages(collection_, query, views, titled);
  std::vector<std::optional<double>> best(passages_.titles.size());
  for (size_t i = 0; i < views.size(); ++i) {
    std::optional<double>& score = best[views[i].passage.document];
    if (views[i].vector.scale > 0 || scores[i].keywords > 0)
      score = std::max(score.value_or(0), scores[i].total());
  }
  return best;
}

}  // namespace firth
