#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "firth/v1/space.pb.h"

namespace firth {

// Longer tokens are encoded data, not words. A corpus skips them and other inputs refuse them.
constexpr size_t kMaxWordBytes = 1000;

// The rules that new spaces are made with. A stored space goes on with its own, so a change to what
// any text becomes needs a new version. docs/corpora.md gives each version's rules.
constexpr uint32_t kTokenizerVersion = 1;

// What a search index holds of a text.
struct SearchToken {
  std::string_view text;
  size_t begin = 0;  // Its bytes in the original text.
  size_t end = 0;
  // Another form of the tokens just before it, such as wifi after wi and fi. It has no position of
  // its own and adds nothing to the text's length.
  bool joined = false;
};

// Splits text into words, for training and for queries alike. Tokens are valid UTF-8 whatever the
// text is, and a token's view lasts only for its call. One thread uses a Tokenizer at a time.
class Tokenizer {
 public:
  using Emit = absl::FunctionRef<void(std::string_view)>;
  using EmitSearchToken = absl::FunctionRef<void(const SearchToken&)>;

  // Anything but TOKENIZER_WHITESPACE, which is the same in every version, gives Unicode words.
  explicit Tokenizer(v1::Tokenizer kind, uint32_t version = 0);
  ~Tokenizer();

  void Split(std::string_view text, Emit emit);
  std::vector<std::string> Split(std::string_view text);

  // The smallest parts of each word, and then their joined forms: AB-12/x gives ab, 12, x and
  // ab12x. These are the Unicode rules of version 1, whatever the Tokenizer was made with.
  void SplitForSearch(std::string_view text, EmitSearchToken emit);

  // A word in the letters that Split would give it, but not split.
  std::string Spelling(std::string_view word) const;

 private:
  class Rules;

  bool whitespace_;
  uint32_t version_;
  std::unique_ptr<Rules> rules_;
};

}  // namespace firth
