#include "lib/search/passages.h"

#include <algorithm>

#include "lib/base/rounding.h"

namespace firth {
namespace {

// A body of up to kWholeLength words, such as an abstract, is one passage. A longer one is cut into
// equal parts of at most kPassageLength, each after the end of the one before, so that no phrase
// is only ever cut in two.
constexpr size_t kWholeLength = 512;
constexpr size_t kPassageLength = 256;
constexpr size_t kOverlap = 16;

struct TokenizedText {
  std::vector<Token> tokens;
  // For each position: its first token, and its first byte.
  std::vector<std::pair<uint32_t, uint32_t>> starts;
  TitleHash hash;
};

TokenizedText TokenizeInto(Vocabulary& words, std::string_view text, Analyzer& analyzer) {
  TokenizedText result;
  if (text.empty()) return result;
  constexpr size_t kUsualTokenBytes = 4;
  result.tokens.reserve(text.size() / kUsualTokenBytes);
  result.starts.reserve(text.size() / kUsualTokenBytes);
  analyzer.Split(text, [&](const SearchToken& token) {
    if (!token.joined) result.starts.emplace_back(result.tokens.size(), token.begin);
    if (text.size() <= kMostTitleBytes) result.hash.Add(token);
    result.tokens.push_back(words.Add(token.text, 1) | (token.joined ? kJoinedToken : 0));
  });
  return result;
}

}  // namespace

// FNV-1a, which can take a text in pieces.
void TitleHash::Add(const SearchToken& token) {
  if (token.joined) return;
  if (value_ == 0) value_ = 0xCBF29CE484222325;
  for (const unsigned char byte : token.text) value_ = (value_ ^ byte) * 0x100000001B3;
}

void Passages::Add(const Document& document, Analyzer& analyzer) {
  const TokenizedText title = TokenizeInto(words, document.title, analyzer);
  TokenizedText body = TokenizeInto(words, document.body, analyzer);
  const TokenizedText queries = TokenizeInto(words, document.queries, analyzer);
  const size_t length = body.starts.size();
  body.starts.emplace_back(body.tokens.size(), document.body.size());
  body.starts.front() = {0, 0};
  const size_t parts = length <= kWholeLength ? 1 : CeilDiv(length, kPassageLength);
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = length * part / parts - (part > 0 ? kOverlap : 0);
    const size_t last = length * (part + 1) / parts;
    const size_t start = tokens.size();
    tokens.insert(tokens.end(), title.tokens.begin(), title.tokens.end());
    tokens.insert(tokens.end(), body.tokens.begin() + body.starts[first].first,
                  body.tokens.begin() + body.starts[last].first);
    const size_t own = tokens.size();
    if (part == 0) {
      for (const Token token : queries.tokens) tokens.push_back(token | kJoinedToken);
    }
    list.push_back({.first_token = start,
                    .document = static_cast<uint32_t>(titles.size()),
                    .begin = body.starts[first].second,
                    .end = body.starts[last].second,
                    .tokens = static_cast<uint16_t>(tokens.size() - start),
                    .title_tokens = static_cast<uint16_t>(title.tokens.size()),
                    .query_tokens = static_cast<uint16_t>(tokens.size() - own),
                    .length = static_cast<uint16_t>(title.starts.size() + last - first),
                    .title_length = static_cast<uint16_t>(title.starts.size())});
  }
  titles.push_back((title.tokens.empty() ? body : title).hash.value());
}

Passages SplitIntoPassages(const DocumentTable& documents, Analyzer& analyzer) {
  Passages passages;
  for (uint32_t i = 0; i < documents.size(); ++i) passages.Add(documents[i], analyzer);
  return passages;
}

}  // namespace firth
