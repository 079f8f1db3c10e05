#include "server/query/words.h"

#include <cmath>

#include <fmt/ranges.h>

#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
#include "server/query/limits.h"

namespace firth {
namespace {

Status UnknownWord(Call& call, const std::string& typed) {
  const Snapshot& snapshot = call.snapshot();
  std::vector<std::string> close;
  if (call.suggestions_left-- > 0) {
    FIRTH_RETURN_IF_ERROR(call.Spend(5.0 * std::min<size_t>(snapshot.words().size(), 1'000'000)));
    close = snapshot.speller.Suggest(typed);
  }
  return Error(StatusCode::kNotFound, "{} is not in {}{}{:.500}", Quoted(typed), snapshot.ref.ToString(),
               close.empty() ? "" : "; close spellings: ", fmt::to_string(fmt::join(close, ", ")));
}

double LengthOf(const Scorer& scorer, const Term& term) {
  return term.row ? scorer.length(*term.row) : Probe(term.values).length;
}

}  // namespace

StatusOr<v1::Metric> MetricFor(const Call& call, v1::Metric requested) {
  if (!v1::Metric_IsValid(requested)) return Invalid("there is no metric {}", static_cast<int>(requested));
  return requested == v1::METRIC_UNSPECIFIED ? call.snapshot().space->record.metric() : requested;
}

std::optional<WordId> FindWord(const Snapshot& snapshot, const std::string& typed) {
  if (const auto exact = snapshot.words().Find(typed)) return exact;
  if (typed.size() > kMaxWordBytes) return std::nullopt;
  if (snapshot.space->record.options().tokenizer() == v1::TOKENIZER_UNICODE) {
    thread_local Tokenizer tokenizer(v1::TOKENIZER_UNICODE);
    const std::vector<std::string> tokens = tokenizer.Split(typed);
    if (tokens.size() == 1) return snapshot.words().Find(tokens[0]);
  }
  if (const auto trimmed = snapshot.words().Find(Trim(typed))) return trimmed;
  return snapshot.words().Find(Normalize(Trim(typed)));
}

StatusOr<Term> ResolveWord(Call& call, const std::string& typed, v1::Metric metric, v1::Match& match) {
  if (typed.empty()) return Invalid("a word is empty");
  FIRTH_RETURN_IF_ERROR(limits::Check("the bytes of a word", typed.size(), limits::kWordBytes));
  match.set_typed(typed);
  const std::optional<WordId> row = FindWord(call.snapshot(), typed);
  if (!row) return UnknownWord(call, typed);
  match.set_word(std::string(call.snapshot().words()[*row]));
  match.set_kind(match.word() == typed ? v1::MATCH_KIND_EXACT : v1::MATCH_KIND_NORMALIZED);
  if (metric == v1::METRIC_COSINE && call.scorer().length(*row) == 0) {
    return Invalid("{} has a zero vector, which has no cosine with anything", Quoted(typed));
  }
  return Term{.row = row};
}

StatusOr<std::vector<Term>> ResolveSet(Call& call, const Strings& words, v1::Metric metric, Matches& matches) {
  if (words.empty()) return Invalid("a set has no words");
  FIRTH_RETURN_IF_ERROR(limits::Check("the words of a set", words.size(), limits::kSetWords));
  FIRTH_RETURN_IF_ERROR(call.Spend(3.0 * words.size() * call.scorer().row_cost()));
  std::vector<Term> terms;
  for (const std::string& word : words) {
    StatusOr<Term> term = ResolveWord(call, word, metric, *matches.Add());
    if (!term.ok()) return absl::IsNotFound(term.status()) ? Invalid("{}", MessageOf(term.status())) : term.status();
    terms.push_back(*std::move(term));
  }
  return terms;
}

double ScoreTerm(const Scorer& scorer, const Probe& probe, const Term& term, v1::Metric metric) {
  return term.row ? scorer.Score(probe, *term.row, metric) : Scorer::Score(probe, Probe(term.values), metric);
}

void WeighAsUnit(const Scorer& scorer, v1::Metric metric, Term& term) {
  if (metric == v1::METRIC_COSINE) term.weight /= LengthOf(scorer, term);
}

Status CheckDirection(const Probe& probe, v1::Metric metric) {
  if (!std::isfinite(probe.length)) return Invalid("the query's vector is not finite");
  if (probe.length > 0 || metric != v1::METRIC_COSINE) return OkStatus();
  return Invalid("the query comes to a zero vector, which has no cosine with anything");
}

void AddScoredWords(const Lexicon& names, std::span<const Hit> hits,
                    google::protobuf::RepeatedPtrField<v1::ScoredWord>& scored) {
  scored.Reserve(hits.size());
  for (const Hit& hit : hits) {
    v1::ScoredWord& word = *scored.Add();
    word.mutable_word()->assign(names[hit.row]);
    word.set_score(hit.score);
  }
}

}  // namespace firth
