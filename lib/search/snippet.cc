#include "lib/search/snippet.h"

#include <algorithm>

#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kSnippetWords = 30;
constexpr size_t kWordsBefore = 5;      // Context before the first match.
constexpr size_t kSnippetBytes = 1000;  // Against long stretches that hold no word.
constexpr std::string_view kEllipsis = "…";

struct Match {
  size_t word;  // Its position.
  size_t begin;
  size_t end;
  size_t term;
};

// The first word of the window in which the query's distinct terms weigh most.
size_t BestWindow(const TextQuery& query, const std::vector<Match>& matches, size_t words) {
  size_t best = 0;
  float best_weight = 0;
  std::vector<size_t> seen_from(query.terms.size(), SIZE_MAX);
  for (size_t first = 0; first < matches.size(); ++first) {
    const size_t start = std::min(matches[first].word - std::min(matches[first].word, kWordsBefore),
                                  words - std::min(words, kSnippetWords));
    float weight = 0;
    for (size_t i = first; i < matches.size() && matches[i].word < start + kSnippetWords; ++i) {
      if (std::exchange(seen_from[matches[i].term], first) != first)
        weight += query.terms[matches[i].term].weight;
    }
    if (weight <= best_weight) continue;
    best = start;
    best_weight = weight;
  }
  return best;
}

}  // namespace

Snippet SnippetOf(const Collection& collection, const TextQuery& query, Analyzer& analyzer,
                  const SearchHit& hit) {
  const Segment& segment = collection.segment(hit.ref.segment);
  const Passage& passage = segment.passages[hit.passage];
  const Document document = collection[hit.ref];
  const std::string_view text =
      passage.length == passage.title_length
          ? document.title
          : document.body.substr(passage.begin, passage.end - passage.begin);
  const std::vector<TermId> ids = query.IdsIn(segment, collection.model());
  std::vector<size_t> starts;  // Of the words.
  std::vector<Match> matches;
  analyzer.Split(text, [&](const SearchToken& token) {
    if (!token.joined) starts.push_back(token.begin);
    const std::optional<WordId> word = segment.words.Find(token.text);
    if (!word || starts.empty()) return;
    const size_t term = std::ranges::find(ids, segment.word_terms[*word]) - ids.begin();
    if (term < ids.size()) matches.push_back({starts.size() - 1, token.begin, token.end, term});
  });

  const size_t first = BestWindow(query, matches, starts.size());
  const size_t begin = first == 0 ? 0 : starts[first];
  size_t end = first + kSnippetWords < starts.size() ? starts[first + kSnippetWords] : text.size();
  end = Utf8Prefix(text, std::min(end, begin + kSnippetBytes)).size();
  const std::string_view shown = Trim(text.substr(begin, end - begin));
  if (shown.empty()) return {};
  const size_t offset = shown.data() - text.data();

  Snippet snippet;
  if (begin > 0 || passage.begin > 0) snippet.text = kEllipsis;
  const uint32_t lead = CountCharacters(snippet.text);
  snippet.text += shown;
  if (end < text.size() || (passage.end > 0 && passage.end < document.body.size()))
    snippet.text += kEllipsis;
  std::ranges::replace_if(snippet.text, IsAsciiSpace, ' ');

  std::ranges::sort(matches, {}, &Match::begin);
  for (const Match& match : matches) {
    if (match.begin < offset || match.end > offset + shown.size()) continue;
    const uint32_t from = lead + CountCharacters(shown.substr(0, match.begin - offset));
    const uint32_t to = from + CountCharacters(text.substr(match.begin, match.end - match.begin));
    if (snippet.highlights.empty() || snippet.highlights.back().second < from)
      snippet.highlights.emplace_back(from, to);
    snippet.highlights.back().second = std::max(snippet.highlights.back().second, to);
  }
  return snippet;
}

}  // namespace firth
