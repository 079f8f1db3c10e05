#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/space/quantized_matrix.h"
#include "lib/space/space.h"

namespace firth {

// What a search space learned, which no update changes: a stem and an idf for each of the space's
// vectors. Thread-safe.
class TextModel {
 public:
  // Adds the model to a space that has its vectors.
  static void Save(const Lexicon& stems, std::span<const float> idfs, Space& space);
  // `space` must outlive the model.
  static StatusOr<TextModel> Open(const Space& space);

  size_t size() const { return stems_.size(); }
  size_t dimension() const { return vectors_->dimension(); }

  std::optional<WordId> RowOf(std::string_view stem) const { return stems_.Find(stem); }
  // Among the passages that were trained on.
  std::span<const float> idfs() const { return idfs_.span(); }
  // The row's length over the length that rows start with. Training lengthens the words that tell
  // documents apart, and shortens those such as "what" and "please", however rare they are.
  float salience(WordId row) const { return saliences_[row]; }
  // The rows at length 1.
  const QuantizedMatrix& directions() const { return directions_; }

  // The vector of a text with these rows, which it sorts: at length 1, or zero if there are none.
  std::vector<float> Embed(std::span<WordId> rows) const;

 private:
  const Vectors* vectors_ = nullptr;
  Lexicon stems_;
  Array<float> idfs_;
  Array<float> saliences_;
  QuantizedMatrix directions_;
};

}  // namespace firth
