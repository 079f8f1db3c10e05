#include "server/query/words.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "lib/simd/vector_ops.h"
#include "lib/text/subwords.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
#include "server/query/limits.h"
#include "server/query/text_terms.h"

namespace firth {
namespace {

Status UnknownWord(Call& call, const std::string& typed) {
  const Snapshot& snapshot = call.snapshot();
  std::vector<std::string> close;
  // A word that could not be composed shares no n-gram with the vocabulary, so none is close.
  if (!snapshot.space->record.has_subwords() && call.suggestions_left-- > 0)
    close = snapshot.speller.Suggest(typed);
  return Error(StatusCode::kNotFound, "{} is not in {}{}{:.500}", Quoted(typed),
               snapshot.ref.ToString(),
               close.empty() ? "" : "; close spellings: ", fmt::to_string(fmt::join(close, ", ")));
}

bool IsImported(const Snapshot& snapshot) {
  return snapshot.space->record.options().tokenizer() == v1::TOKENIZER_UNSPECIFIED;
}

// This thread's tokenizer with the rules that the space was made with.
Tokenizer& TokenizerOf(const Snapshot& snapshot) {
  thread_local std::map<std::pair<v1::Tokenizer, uint32_t>, Tokenizer> tokenizers;
  const v1::Tokenizer kind = snapshot.space->record.options().tokenizer();
  const uint32_t version = snapshot.space->record.tokenizer_version();
  return tokenizers.try_emplace({kind, version}, kind, version).first->second;
}

auto SplitAtSpaces(std::string_view text) {
  return absl::StrSplit(absl::string_view(text.data(), text.size()), absl::ByAnyChar(" \t\n\v\f\r"),
                        absl::SkipEmpty());
}

// An imported vocabulary may have capitals and punctuation. So a piece of text is tried whole, then
// without the punctuation around it, and only then as Unicode words, with their capitals or
// without.
void AddImportedWords(const Snapshot& snapshot, std::string piece,
                      std::vector<std::string>& words) {
  if (FindWord(snapshot, piece)) return words.push_back(std::move(piece));
  size_t begin = piece.size();
  size_t end = 0;
  absl::flat_hash_map<std::string, std::string> as_written;
  TokenizerOf(snapshot).SplitForSearch(piece, [&](const SearchToken& token) {
    begin = std::min(begin, token.begin);
    end = std::max(end, token.end);
    const std::string_view written =
        std::string_view(piece).substr(token.begin, token.end - token.begin);
    if (written != token.text && snapshot.words().Find(written))
      as_written[std::string(token.text)] = written;
  });
  std::string core = piece.substr(begin, std::max(begin, end) - begin);
  if (!core.empty() && FindWord(snapshot, core)) return words.push_back(std::move(core));
  std::vector<std::string> tokens = TokenizerOf(snapshot).Split(piece);
  // A single word would be composed as it was typed.
  if (tokens.size() == 1 && !core.empty() && snapshot.space->record.has_subwords())
    return words.push_back(std::move(core));
  for (std::string& token : tokens) {
    const auto written = as_written.find(token);
    words.push_back(written == as_written.end() ? std::move(token) : written->second);
  }
}

// The words that the corpus would have had for `typed`. An imported space's are taken as they come.
std::vector<std::string> WordsIn(const Snapshot& snapshot, const std::string& typed) {
  if (IsImported(snapshot)) return SplitAtSpaces(typed);
  return Tokenize(snapshot, typed);
}

// The mean of the vectors of a word's n-grams, unless that is zero.
std::optional<Term> ComposeWord(const Snapshot& snapshot, std::string_view word) {
  const Space& space = *snapshot.space;
  if (word.size() > kMaxWordBytes) return std::nullopt;
  const std::vector<uint32_t> buckets =
      SubwordBuckets(word, space.record.subwords(),
                     space.record.subwords().only_known() ? &space.known_ngrams : nullptr);
  std::vector<float> mean(space.subwords.columns());
  for (const uint32_t bucket : buckets)
    simd::AddScaled(1.0F / buckets.size(), space.subwords[bucket], mean);
  // One typo spoils most of a word's n-grams, so a space may lean to the word that was meant.
  if (const float weight = space.record.subwords().intended_word_weight(); weight > 0) {
    if (const std::optional<WordId> intended = snapshot.speller.Intended(word))
      simd::AddScaled(weight, space.vectors.Row(*intended), mean);
  }
  if (simd::Dot(mean, mean) == 0) return std::nullopt;
  return Term{.values = std::move(mean)};
}

// What Embed gives for several words, if the space composes words at all.
StatusOr<Term> ComposeText(Call& call, const std::string& typed) {
  const Snapshot& snapshot = call.snapshot();
  if (snapshot.space->record.has_subwords() && WordsIn(snapshot, typed).size() > 1) {
    v1::Coverage unused;
    FIRTH_ASSIGN_OR_RETURN(std::vector<Term> terms, TermsOf(call, typed, unused));
    if (Probe sum = EmbedTerms(snapshot, std::move(terms)); sum.length > 0)
      return Term{.values = std::move(sum.values)};
  }
  return UnknownWord(call, typed);
}

double LengthOf(const Scorer& scorer, const Term& term) {
  return term.row ? scorer.length(*term.row) : Probe(term.values).length;
}

}  // namespace

StatusOr<v1::Metric> MetricFor(const Call& call, v1::Metric requested) {
  if (!v1::Metric_IsValid(requested))
    return Invalid("there is no metric {}", static_cast<int>(requested));
  return requested == v1::METRIC_UNSPECIFIED ? call.snapshot().space->record.metric() : requested;
}

std::vector<std::string> Tokenize(const Snapshot& snapshot, std::string_view text) {
  if (!IsImported(snapshot))
    return snapshot.space->phrases.Join(TokenizerOf(snapshot).Split(text), snapshot.words());
  std::vector<std::string> words;
  for (const absl::string_view piece : SplitAtSpaces(text))
    AddImportedWords(snapshot, std::string(piece), words);
  return words;
}

std::string Respelled(const Snapshot& snapshot, std::string_view word) {
  const bool folded = snapshot.space->record.options().tokenizer() == v1::TOKENIZER_UNICODE;
  return folded ? TokenizerOf(snapshot).Spelling(word) : Normalize(word);
}

std::optional<WordId> FindWord(const Snapshot& snapshot, const std::string& typed) {
  const Lexicon& words = snapshot.words();
  if (const auto exact = words.Find(typed)) return exact;
  if (typed.size() > kMaxWordBytes) return std::nullopt;
  if (snapshot.collection) return snapshot.collection->RowOfWord(typed);
  if (snapshot.space->record.options().tokenizer() == v1::TOKENIZER_UNICODE) {
    const std::vector<std::string> tokens = Tokenize(snapshot, typed);
    if (tokens.size() == 1) return words.Find(tokens[0]);
  }
  for (std::string spelling : {std::string(Trim(typed)), Respelled(snapshot, Trim(typed))}) {
    if (const auto found = words.Find(spelling)) return found;
    std::ranges::replace(spelling, ' ', '_');
    if (const auto found = words.Find(spelling)) return found;
  }
  return std::nullopt;
}

std::optional<Term> LookUp(Call& call, const std::string& typed) {
  const Snapshot& snapshot = call.snapshot();
  ++call.usage.words;
  if (const std::optional<WordId> row = FindWord(snapshot, typed)) return Term{.row = row};
  ++call.usage.unknown_words;
  if (!snapshot.space->record.has_subwords()) return std::nullopt;
  // Its n-grams must be spelt as the corpus's were.
  const std::vector<std::string> words = WordsIn(snapshot, typed);
  return words.size() == 1 ? ComposeWord(snapshot, words[0]) : std::nullopt;
}

StatusOr<Term> ResolveWord(Call& call, const std::string& typed, v1::Metric metric,
                           v1::Match& match) {
  if (typed.empty()) return Invalid("a word is empty");
  FIRTH_RETURN_IF_ERROR(limits::Check("the bytes of a word", typed.size(), limits::kWordBytes));
  match.set_typed(typed);
  std::optional<Term> term = LookUp(call, typed);
  if (!term) {
    FIRTH_ASSIGN_OR_RETURN(term, ComposeText(call, typed));
  }
  const std::optional<WordId> row = term->row;
  if (!row) {
    match.set_word(typed);
    match.set_kind(v1::MATCH_KIND_COMPOSED);
    return *std::move(term);
  }
  match.set_word(std::string(call.snapshot().words()[*row]));
  match.set_kind(match.word() == typed ? v1::MATCH_KIND_EXACT : v1::MATCH_KIND_NORMALIZED);
  if (metric == v1::METRIC_COSINE && call.scorer().length(*row) == 0) {
    return Invalid("{} has a zero vector, which has no cosine with anything", Quoted(typed));
  }
  return Term{.row = row};
}

StatusOr<std::vector<Term>> ResolveSet(Call& call, const Strings& words, v1::Metric metric,
                                       Matches& matches) {
  if (words.empty()) return Invalid("a set has no words");
  std::vector<Term> terms;
  for (const std::string& word : words) {
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    StatusOr<Term> term = ResolveWord(call, word, metric, *matches.Add());
    if (!term.ok())
      return absl::IsNotFound(term.status()) ? Invalid("{}", MessageOf(term.status()))
                                             : term.status();
    terms.push_back(*std::move(term));
  }
  return terms;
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

Status ApplyFilter(Call& call, const v1::Filter& filter, Query& query, Strings& unknown) {
  const size_t listed = filter.among().words_size() + filter.exclude_size();
  FIRTH_RETURN_IF_ERROR(limits::Check("the words of a filter", listed, limits::kFilterWords));
  if (filter.most_frequent() > 0) query.row_limit = filter.most_frequent();
  if (filter.has_min_score()) query.min_score = filter.min_score();
  if (filter.has_max_score()) query.max_score = filter.max_score();
  if (!(query.min_score <= query.max_score))
    return Invalid("min_score must be a number, at most max_score");
  for (const std::string& word : filter.exclude()) {
    if (const auto row = FindWord(call.snapshot(), word)) query.excluded.push_back(*row);
  }
  std::ranges::sort(query.excluded);
  if (!filter.has_among()) return OkStatus();
  std::vector<WordId>& among = query.among.emplace();
  for (const std::string& word : filter.among().words()) {
    if (const auto row = FindWord(call.snapshot(), word)) {
      among.push_back(*row);
    } else {
      *unknown.Add() = word;
    }
  }
  std::ranges::sort(among);
  among.erase(std::ranges::unique(among).begin(), among.end());
  return OkStatus();
}

}  // namespace firth
