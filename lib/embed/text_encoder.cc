#include "lib/embed/text_encoder.h"

namespace firth {

std::vector<float> TextEncoder::Embed(std::string_view text, WordCoverage& coverage) {
  constexpr size_t kMostRemembered = 50'000;
  if (words_.size() > kMostRemembered) {
    words_ = {};
    rows_.clear();
  }
  std::vector<WordId> found;
  analyzer_.Split(text, [&](const SearchToken& token) {
    const auto [word, added] = words_.Add(token.text);
    if (added) rows_.push_back(model_.RowOf(analyzer_.Stem(token.text)));
    if (const std::optional<WordId> row = rows_[word]) found.push_back(*row);
    if (!token.joined) coverage.Add(token.text, rows_[word].has_value());
  });
  return model_.Embed(found);
}

}  // namespace firth
