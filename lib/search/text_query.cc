#include "lib/search/text_query.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <absl/container/flat_hash_map.h>

#include "lib/search/correction.h"
#include "lib/space/bm25.h"

namespace firth {
namespace {

// Each costs up to a walk over the words. A text with more unknown words is no mistyped query.
constexpr size_t kMostRespellings = 8;

TermId IdIn(const Segment& segment, const TextModel& model, const QueryTerm& term) {
  if (term.row) return *term.row;
  const std::optional<WordId> rare = segment.rare_terms.Find(term.stem);
  return rare ? model.size() + *rare : kAbsentTerm;
}

struct Word {
  std::string text;
  size_t begin;
  size_t end;
  bool joined;
};

class QueryParser {
 public:
  QueryParser(const Collection& collection, Analyzer& analyzer, const QueryOptions& options)
      : collection_(collection), analyzer_(analyzer), options_(options) {}

  TextQuery Parse(std::string_view text) && {
    std::vector<Word> words = Split(text);
    for (const Word& word : words) {
      if (!word.joined) query_.coverage.Add(word.text, EntryOf(word.text).known);
    }
    if (!options_.verbatim && query_.coverage.unknown_words.size() > 0) {
      query_.corrected = Respell(text, words);
      if (!query_.corrected.empty()) words = Split(query_.corrected);
    }
    AddTerms(words);
    if (!rows_.empty()) query_.vector = collection_.model().Embed(rows_);
    KeepHeaviest();
    Normalize();
    return std::move(query_);
  }

 private:
  struct Entry {
    QueryTerm term;
    bool known = false;
    float idf = 0;
    std::optional<size_t> place;  // In the query's terms.
  };

  std::vector<Word> Split(std::string_view text) {
    std::vector<Word> words;
    TitleHash title;
    analyzer_.Split(text, [&](const SearchToken& token) {
      words.push_back({std::string(token.text), token.begin, token.end, token.joined});
      title.Add(token);
    });
    if (!words.empty()) query_.titles.push_back(title.value());
    return words;
  }

  // The reference lasts until the next call.
  Entry& EntryOf(std::string_view word) {
    const auto [found, added] = entries_.try_emplace(analyzer_.Stem(word));
    Entry& entry = found->second;
    if (!added) return entry;
    entry.term = {.stem = found->first, .row = collection_.model().RowOf(found->first)};
    size_t passages = 0;
    for (size_t place = 0; place < collection_.segments(); ++place) {
      const Segment& segment = collection_.segment(place);
      passages += segment.postings.Count(IdIn(segment, collection_.model(), entry.term));
    }
    entry.known = entry.term.row || passages > 0 ||
                  (options_.other_stems != nullptr && options_.other_stems->Find(found->first));
    entry.idf = bm25::Idf(collection_.passages(), passages);
    return entry;
  }

  // Empty if no word is respelt.
  std::string Respell(std::string_view text, const std::vector<Word>& words) {
    std::string corrected;
    size_t copied = 0;
    for (size_t i = 0, tries = 0; i < words.size() && tries < kMostRespellings; ++i) {
      const Word& word = words[i];
      if (word.joined || word.begin < copied || EntryOf(word.text).known || HasKnownForm(words, i))
        continue;
      ++tries;
      const std::optional<std::string> intended = IntendedWords(collection_, word.text);
      if (!intended) continue;
      corrected.append(text.substr(copied, word.begin - copied)).append(*intended);
      copied = word.end;
    }
    return copied > 0 ? corrected.append(text.substr(copied)) : "";
  }

  // Whether the word makes a known one together with a neighbour, as wi does in "wi fi".
  bool HasKnownForm(const std::vector<Word>& words, size_t i) {
    const auto known = [&](size_t second) {
      return second > 0 && second < words.size() &&
             EntryOf(words[second - 1].text + words[second].text).known;
    };
    return known(i) || known(i + 1);
  }

  void AddTerms(const std::vector<Word>& words) {
    std::optional<size_t> previous;
    for (size_t i = 0; i < words.size(); ++i) {
      const Word& word = words[i];
      const std::optional<size_t> place = AddTerm(word.text, word.joined);
      if (word.joined) continue;
      if (previous && place && previous != place) pairs_.insert(std::minmax(*previous, *place));
      // "wi fi" also finds "wifi". A hyphen would have given that form already.
      if (i > 0 && !words[i - 1].joined && (i + 1 == words.size() || !words[i + 1].joined))
        AddTerm(words[i - 1].text + word.text, true, kSpacedFormShare);
      previous = place;
    }
  }

  std::optional<size_t> AddTerm(std::string_view word, bool joined, float share = 1) {
    Entry& entry = EntryOf(word);
    if (!entry.known) return std::nullopt;
    if (!entry.place) {
      entry.place = query_.terms.size();
      query_.terms.push_back(entry.term);
    }
    QueryTerm& term = query_.terms[*entry.place];
    term.bm25_weight += share * entry.idf;
    term.joined &= joined;
    if (term.row && share == 1) rows_.push_back(*term.row);
    return entry.place;
  }

  void KeepHeaviest() {
    std::vector<size_t> order(query_.terms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t i) { return query_.terms[i].bm25_weight; });
    std::vector<size_t> places(order.size());
    std::vector<QueryTerm> kept;
    for (size_t place = 0; place < order.size(); ++place) {
      places[order[place]] = place;
      if (place < TextQuery::kMostTerms) kept.push_back(std::move(query_.terms[order[place]]));
    }
    query_.terms = std::move(kept);
    for (const auto& [a, b] : pairs_) {
      if (std::max(places[a], places[b]) < TextQuery::kMostTerms &&
          query_.neighbors.size() < TextQuery::kMostTerms)
        query_.neighbors.emplace_back(places[a], places[b]);
    }
  }

  void Normalize() {
    double squares = 0;
    for (QueryTerm& term : query_.terms) {
      const float salience = term.row ? collection_.model().salience(*term.row) : 1;
      term.weight = term.bm25_weight * std::sqrt(salience);
      squares += term.weight * term.weight;
    }
    for (QueryTerm& term : query_.terms) term.weight /= std::sqrt(squares);
  }

  // A form that the user did not type is a guess.
  static constexpr float kSpacedFormShare = 0.3F;

  const Collection& collection_;
  Analyzer& analyzer_;
  const QueryOptions& options_;
  TextQuery query_;
  absl::flat_hash_map<std::string, Entry> entries_;
  std::set<std::pair<size_t, size_t>> pairs_;
  std::vector<WordId> rows_;
};

}  // namespace

std::vector<TermId> TextQuery::IdsIn(const Segment& segment, const TextModel& model) const {
  std::vector<TermId> ids(terms.size());
  std::ranges::transform(terms, ids.begin(),
                         [&](const QueryTerm& term) { return IdIn(segment, model, term); });
  return ids;
}

TextQuery ParseQuery(const Collection& collection, Analyzer& analyzer, std::string_view text,
                     const QueryOptions& options) {
  return QueryParser(collection, analyzer, options).Parse(text);
}

TextQuery QueryLike(const Collection& collection, Analyzer& analyzer, DocumentRef ref) {
  const Segment& segment = collection.segment(ref.segment);
  const Document document = collection[ref];
  const Passage& first = segment.passages[segment.PassagesOf(ref.document).front()];
  TextQuery query = ParseQuery(
      collection, analyzer,
      std::string(document.title).append("\n").append(document.body.substr(0, first.end)),
      {.verbatim = true});
  query.titles.clear();
  if (!query.vector.empty()) query.vector = collection.VectorOf(ref);
  return query;
}

}  // namespace firth
