#include "trainer/search/examples.h"

#include <algorithm>

namespace firth {
namespace {

// Each was varied alone on six test collections. Titles add 0.8 to their mean nDCG@10, and spans
// longer than twelve words 0.4; the rest matter less.
constexpr float kLoggedShare = 0.5F;
constexpr float kTitleShare = 0.4F;
constexpr uint32_t kShortestSpan = 4;
constexpr uint32_t kLongestSpan = 24;
// A query that stays in its answer teaches that a word matches itself, and one that is cut from it
// which other words go with it.
constexpr float kCutShare = 0.7F;
constexpr float kKeptShare = 0.6F;
constexpr float kMostKeptTokens = 80;

// A log teaches little once each of its queries has been seen some hundreds of times.
float LoggedShare(size_t logged, size_t passages) {
  constexpr float kWeightOfLogged = 10;
  return std::min(kLoggedShare, kWeightOfLogged * logged / passages);
}

bool Chance(Random& random, float chance) { return random.Centered() + 0.5F < chance; }

}  // namespace

uint32_t Examples::Draw(Random& random, std::vector<WordId>& query,
                        std::vector<WordId>& answer) const {
  const LoggedQuery* logged = Chance(random, LoggedShare(log_.size(), passages_.list.size()))
                                  ? &log_[random.Below(log_.size())]
                                  : nullptr;
  const Passage& passage =
      passages_.list[logged != nullptr ? logged->passage : random.Below(passages_.list.size())];
  const std::span<const Token> tokens =
      passages_.TokensOf(passage).first(passage.tokens - passage.query_tokens);
  size_t start = 0;
  size_t length = 0;
  query.clear();
  if (logged != nullptr) {
    query = logged->rows;
  } else if (passage.title_tokens > 0 && passage.title_tokens < tokens.size() &&
             Chance(random, kTitleShare)) {
    length = passage.title_tokens;
  } else {
    length = std::min<size_t>(kShortestSpan + random.Below(kLongestSpan - kShortestSpan + 1),
                              (tokens.size() + 1) / 2);
    start = random.Below(tokens.size() - length + 1);
  }
  for (const Token token : tokens.subspan(start, length)) Add(token, query);

  const size_t cut = Chance(random, kCutShare) ? length : 0;
  const float kept = std::min(kKeptShare, kMostKeptTokens / (tokens.size() + 1));
  answer.clear();
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i - start >= cut && Chance(random, kept)) Add(tokens[i], answer);
  }
  return &passage - passages_.list.data();
}

}  // namespace firth
