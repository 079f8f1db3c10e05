#include "lib/text/phrases.h"

#include <fmt/format.h>

namespace firth {
namespace {

std::string RuleFor(uint32_t pass, std::string_view first, std::string_view second) {
  return fmt::format("{} {} {}", pass, first, second);
}

}  // namespace

void Phrases::Add(uint32_t pass, std::string_view first, std::string_view second) {
  rules.Add(RuleFor(pass, first, second));
}

std::vector<std::string> Phrases::Join(std::vector<std::string> tokens,
                                       const Lexicon& vocabulary) const {
  if (rules.size() == 0) return tokens;
  struct Piece {
    std::string text;
    size_t tokens;
  };
  std::vector<Piece> pieces;
  pieces.reserve(tokens.size());
  for (const std::string& token : tokens) pieces.push_back({token, 1});
  const uint32_t passes = rules[rules.size() - 1][0] - '0';
  for (uint32_t pass = 1; pass <= passes; ++pass) {
    std::vector<Piece> joined;
    for (size_t i = 0; i < pieces.size(); ++i) {
      Piece& piece = joined.emplace_back(std::move(pieces[i]));
      if (i + 1 < pieces.size() && rules.Find(RuleFor(pass, piece.text, pieces[i + 1].text))) {
        ++i;
        piece = {piece.text + '_' + pieces[i].text, piece.tokens + pieces[i].tokens};
      }
    }
    pieces = std::move(joined);
  }
  std::vector<std::string> words;
  for (auto next = tokens.begin(); Piece & piece : pieces) {
    if (vocabulary.Find(piece.text)) {
      words.push_back(std::move(piece.text));
    } else {
      words.insert(words.end(), next, next + piece.tokens);
    }
    next += piece.tokens;
  }
  return words;
}

}  // namespace firth
