#include "trainer/count/learn_phrases.h"

#include <absl/container/flat_hash_map.h>

#include "lib/text/tokenizer.h"
#include "trainer/count/counting.h"

namespace firth {
namespace {

// Each phrase's two words, and its id among `candidates`, which start as the corpus's own words.
struct Joins {
  absl::flat_hash_map<std::pair<WordId, WordId>, WordId> ids;
  Vocabulary candidates;
};

StatusOr<Joins> FindJoins(const Corpus& corpus, const v1::TrainingOptions& options, uint32_t pass,
                          const TrainingContext& training, Phrases& phrases) {
  const Vocabulary& vocabulary = corpus.vocabulary;
  Joins joins{.candidates = {vocabulary.words, std::vector<uint64_t>(vocabulary.size())}};
  v1::TrainingOptions adjacent;
  adjacent.set_window(1);
  adjacent.set_sides(v1::SIDES_SEPARATE);
  const std::vector<RowGroup> groups = ConsecutiveGroups(vocabulary, 1, training);
  FIRTH_RETURN_IF_ERROR(
      CountRows(corpus, adjacent, groups, training, [&](size_t group, const CountedRows& rows) {
        for (WordId first = groups[group].first; first < groups[group].end; ++first) {
          for (const Cell& cell : rows[first - groups[group].first]) {
            const WordId second = cell.column / 2;
            const double excess = static_cast<double>(cell.value) - options.min_count();
            if (cell.column % 2 == 0 || excess <= 0 ||
                excess * corpus.tokens <= options.phrase_threshold() * vocabulary.counts[first] *
                                              vocabulary.counts[second]) {
              continue;
            }
            const std::string phrase =
                fmt::format("{}_{}", vocabulary.words[first], vocabulary.words[second]);
            if (phrase.size() > kMaxWordBytes) continue;
            joins.ids[{first, second}] = joins.candidates.Add(phrase, 0);
            phrases.Add(pass, vocabulary.words[first], vocabulary.words[second]);
          }
        }
        return OkStatus();
      }));
  return joins;
}

// Replaces the stream by what `emit(token, output)` makes of each token.
template <typename Emit>
Status Rewrite(const TrainingContext& training, TokenStream& stream, Emit emit) {
  FIRTH_ASSIGN_OR_RETURN(TokenStream rewritten, TokenStream::Create(training.scratch));
  std::vector<WordId> output;
  FIRTH_RETURN_IF_ERROR(stream.ForEachPiece([&](std::span<const WordId> piece) {
    output.clear();
    for (const WordId token : piece) emit(token, output);
    return rewritten.Append(output);
  }));
  stream = std::move(rewritten);
  return OkStatus();
}

Status ApplyJoins(const TrainingContext& training, Joins& joins, Corpus& corpus) {
  WordId pending = kGap;  // A word that the next one may join.
  return Rewrite(training, corpus.stream, [&](WordId token, std::vector<WordId>& output) {
    const auto joined = joins.ids.find(std::pair(pending, token));
    if (pending != kGap)
      ++joins.candidates
            .counts[output.emplace_back(joined == joins.ids.end() ? pending : joined->second)];
    if (token >= kGap) output.push_back(token);
    pending = token >= kGap || joined != joins.ids.end() ? kGap : token;
  });
}

}  // namespace

StatusOr<Phrases> LearnPhrases(const v1::TrainingOptions& options, const TrainingContext& training,
                               Corpus& corpus) {
  Phrases phrases;
  for (uint32_t pass = 1; pass <= options.phrases(); ++pass) {
    FIRTH_ASSIGN_OR_RETURN(Joins joins, FindJoins(corpus, options, pass, training, phrases));
    FIRTH_RETURN_IF_ERROR(ApplyJoins(training, joins, corpus));
    corpus.vocabulary = SelectWords(joins.candidates, options);
    if (corpus.vocabulary.size() < 2)
      return Invalid("the phrases leave fewer than two words: raise --phrase-threshold");
    std::vector<WordId> ids(joins.candidates.size());
    for (WordId id = 0; id < ids.size(); ++id)
      ids[id] = corpus.vocabulary.words.Find(joins.candidates.words[id]).value_or(kGap);
    FIRTH_RETURN_IF_ERROR(
        Rewrite(training, corpus.stream, [&](WordId token, std::vector<WordId>& output) {
          if (token < kGap) token = ids[token];
          if (token != kGap || pass < options.phrases()) output.push_back(token);
        }));
    training.reporter.Note(
        fmt::format("phrases, pass {}: {} pairs joined; the vocabulary has {} words", pass,
                    joins.ids.size(), corpus.vocabulary.size()));
  }
  return phrases;
}

}  // namespace firth
