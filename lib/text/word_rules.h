// What version 1 of the tokenizer makes of a run of text without spaces.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/text/word_breaks.h"

namespace firth {

// Tokens, each with the bytes that it came from.
struct TokenList {
  struct Token {
    ByteRange spelling;  // In `text`.
    ByteRange source;
    bool joined;
  };

  void Add(std::string_view spelling, ByteRange source, bool joined = false) {
    tokens.push_back({{text.size(), text.size() + spelling.size()}, source, joined});
    text += spelling;
  }

  std::string text;
  std::vector<Token> tokens;
};

// Each appends to `out`, given the folded text and its words by Annex 29.
void AddWords(std::string_view text, std::span<const ByteRange> words, TokenList& out);
void AddSearchTokens(std::string_view text, std::span<const ByteRange> words, TokenList& out);

}  // namespace firth
