#include "lib/embed/text_model.h"

#include <algorithm>
#include <cmath>

#include "lib/base/rounding.h"
#include "lib/embed/bag.h"
#include "lib/simd/vector_ops.h"

namespace firth {
namespace {

constexpr const char* kModelPart = "text_model";

}  // namespace

void TextModel::Save(const Lexicon& stems, std::span<const float> idfs, Space& space) {
  const Vectors& vectors = space.vectors;
  Buffer<float> saliences(vectors.rows());
  const QuantizedMatrix directions(
      vectors.rows(), vectors.dimension(), QuantizedMatrix::Precision::kInt8, 1,
      [&](size_t row, std::span<float> unit) {
        const std::span<const float> values = vectors.DenseRow(row);
        const float length = std::sqrt(simd::Dot(values, values));
        saliences[row] = length / std::sqrt(static_cast<float>(values.size()));
        std::ranges::transform(values, unit.begin(), [&](float value) { return value / length; });
      });
  Part& part = space.parts[kModelPart];
  part.Put("stems", stems);
  part.Put("idfs", Array<float>::Copy(idfs));
  part.Put("saliences", Array(std::move(saliences)));
  directions.Save("directions", part);
}

StatusOr<TextModel> TextModel::Open(const Space& space) {
  FIRTH_ASSIGN_OR_RETURN(const Part part, PartOf(space.parts, kModelPart));
  TextModel model;
  model.vectors_ = &space.vectors;
  FIRTH_ASSIGN_OR_RETURN(model.stems_, part.GetLexicon("stems"));
  FIRTH_ASSIGN_OR_RETURN(model.idfs_, part.Get<float>("idfs"));
  FIRTH_ASSIGN_OR_RETURN(model.saliences_, part.Get<float>("saliences"));
  FIRTH_ASSIGN_OR_RETURN(model.directions_, QuantizedMatrix::Open(part, "directions"));
  return model;
}

std::vector<float> TextModel::Embed(std::span<WordId> rows) const {
  Bag bag;
  bag.Assign(rows, idfs());
  std::vector<const float*> vectors(bag.rows.size());
  for (size_t i = 0; i < vectors.size(); ++i) vectors[i] = vectors_->DenseRow(bag.rows[i]).data();
  std::vector<float> unit(RoundUp(dimension(), Matrix::kLineFloats));
  bag.Embed(vectors, dimension(), unit.data());
  unit.resize(dimension());
  return unit;
}

}  // namespace firth
