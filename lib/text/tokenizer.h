#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "firth/v1/space.pb.h"

namespace firth {

// Longer tokens are encoded data, not words. A corpus skips them and other inputs refuse them.
constexpr size_t kMaxWordBytes = 1000;

// Splits text into words, for training and for queries alike. Tokens are valid UTF-8 whatever the
// text is. One thread uses a Tokenizer at a time.
class Tokenizer {
 public:
  using Emit = absl::FunctionRef<void(std::string_view)>;

  // Anything but TOKENIZER_WHITESPACE gives Unicode words.
  explicit Tokenizer(v1::Tokenizer kind);
  ~Tokenizer();

  // A token's view lasts only for its call.
  void Split(std::string_view text, Emit emit);
  std::vector<std::string> Split(std::string_view text);

 private:
  class Segmenter;

  void SplitUnicode(std::string_view text, Emit emit);
  void SplitAscii(std::string_view run, Emit emit);

  bool whitespace_;
  std::string lowered_;
  std::unique_ptr<Segmenter> segmenter_;  // Made at the first character beyond ASCII.
};

}  // namespace firth
