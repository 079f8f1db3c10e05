#include "trainer/align/align.h"

#include <algorithm>
#include <cmath>

#include "lib/linalg/dense.h"
#include "lib/simd/vector_ops.h"
#include "lib/space/names.h"
#include "lib/space/rotation.h"

namespace firth {
namespace {

constexpr size_t kMostAnchors = 50'000;
// Below this mean cosine, a vector of one version is of no use in the other.
constexpr double kLeastComparable = 0.5;

// The most frequent shared words' vectors at length 1, each times the root of its weight. A word
// weighs the root of its count: frequent words have the surest vectors, and most texts have them.
struct Anchors {
  Matrix fresh;
  Matrix old;
  double weight = 0;

  double MeanCosine(const Matrix& turned) const {
    double sum = 0;
    for (size_t i = 0; i < old.rows(); ++i) sum += simd::Dot(turned[i], old[i]);
    return sum / weight;
  }
};

Anchors FindAnchors(const Space& fresh, const Space& old) {
  const size_t most = std::min(kMostAnchors, fresh.vocabulary.size());
  const size_t dimension = fresh.vectors.dimension();
  Anchors anchors{Matrix(most, dimension), Matrix(most, dimension)};
  size_t count = 0;
  for (WordId word = 0; word < most; ++word) {
    const std::optional<WordId> before = old.vocabulary.words.Find(fresh.vocabulary.words[word]);
    if (!before) continue;
    const std::span<const float> a = fresh.vectors.DenseRow(word);
    const std::span<const float> b = old.vectors.DenseRow(*before);
    if (simd::Dot(a, a) == 0 || simd::Dot(b, b) == 0) continue;
    const double weight = std::sqrt(std::max<uint64_t>(1, fresh.vocabulary.counts[word]));
    simd::AddScaled(std::sqrt(weight / simd::Dot(a, a)), a, anchors.fresh[count]);
    simd::AddScaled(std::sqrt(weight / simd::Dot(b, b)), b, anchors.old[count++]);
    anchors.weight += weight;
  }
  anchors.fresh.ResizeRows(count);
  anchors.old.ResizeRows(count);
  return anchors;
}

// Empty if the two can be compared.
std::string Mismatch(const Space& fresh, const Space& old) {
  if (ModelNameOf(fresh.record) != ModelNameOf(old.record))
    return fmt::format("the model was {} and is {}", ModelNameOf(old.record),
                       ModelNameOf(fresh.record));
  if (fresh.vectors.is_sparse() || old.vectors.is_sparse() || fresh.contexts.size() > 0)
    return "each version chooses its own contexts as dimensions";
  if (fresh.vectors.dimension() == old.vectors.dimension()) return "";
  return fmt::format("the dimension was {} and is {}", old.vectors.dimension(),
                     fresh.vectors.dimension());
}

void RotateRows(const Matrix& rotation, Matrix& rows) {
  constexpr size_t kBatchRows = 8192;
  for (size_t first = 0; first < rows.rows(); first += kBatchRows) {
    Matrix batch(std::min(kBatchRows, rows.rows() - first), rows.columns());
    const size_t values = batch.rows() * batch.stride();
    std::copy_n(rows.data(first), values, batch.data());
    std::copy_n(Product(batch, rotation).data(), values, rows.data(first));
  }
}

void Rotate(const Matrix& rotation, Space& space) {
  RotateRows(rotation, space.vectors.mutable_dense());
  if (space.documents.ids.size() > 0) RotateRows(rotation, space.documents.vectors.mutable_dense());
  if (space.subwords.rows() == 0) return;
  const QuantizedMatrix::Precision precision = space.subwords.precision();
  Matrix buckets = std::exchange(space.subwords, {}).ToMatrix();
  RotateRows(rotation, buckets);
  space.subwords = precision == QuantizedMatrix::Precision::kFloat
                       ? QuantizedMatrix(std::move(buckets))
                       : QuantizedMatrix(buckets, precision);
}

// Returns the anchors' mean cosine afterwards.
StatusOr<double> RotateOnto(const Space& old, const Anchors& anchors, Space& space) {
  FIRTH_ASSIGN_OR_RETURN(std::optional<Matrix> rotation,
                         OrthogonalProcrustes(anchors.fresh, anchors.old));
  double cosine = anchors.MeanCosine(Product(anchors.fresh, *rotation));
  // Where the old version's own rotation does about as well, it stays. So training further leaves
  // the words that it did not see where they were, and a repeated run repeats its vectors.
  // A blend is joined anew each time, so only a lone network goes on in the same coordinates.
  const bool continued = !space.record.continued_from().empty() && space.members.empty();
  const double worth_turning = continued ? 0.2 : 0.005;
  FIRTH_ASSIGN_OR_RETURN(const std::optional<QuantizedMatrix> stored, RotationOf(old));
  std::optional<Matrix> same = stored ? std::optional(stored->ToMatrix()) : std::nullopt;
  const double as_before =
      same ? anchors.MeanCosine(Product(anchors.fresh, *same)) : anchors.MeanCosine(anchors.fresh);
  if (as_before + worth_turning >= cosine) {
    rotation = std::move(same);
    cosine = as_before;
  }
  if (!rotation) return cosine;
  Rotate(*rotation, space);
  SaveRotation(*std::move(rotation), space);
  return cosine;
}

}  // namespace

Status AlignTo(const Replaced& replaced, size_t threads, Space& space) {
  v1::Alignment& alignment = *space.record.mutable_alignment();
  alignment.set_previous(replaced.version);
  alignment.set_reason(Mismatch(space, replaced.space));
  if (!alignment.reason().empty()) return OkStatus();
  const Anchors anchors = FindAnchors(space, replaced.space);
  constexpr size_t kWordsPerShared = 10;
  if (anchors.old.rows() * kWordsPerShared <
      std::min({kMostAnchors, space.vocabulary.size(), replaced.space.vocabulary.size()})) {
    alignment.set_reason("they share few words");
    return OkStatus();
  }
  const LinearAlgebraThreads limit(threads);
  FIRTH_ASSIGN_OR_RETURN(const double cosine, replaced.rotate
                                                  ? RotateOnto(replaced.space, anchors, space)
                                                  : anchors.MeanCosine(anchors.fresh));
  alignment.set_cosine(std::min(cosine, 1.0));
  if (cosine < kLeastComparable) {
    alignment.set_reason(fmt::format("the words of both have a mean cosine of {:.2f}", cosine));
    return OkStatus();
  }
  const uint32_t since = replaced.space.record.alignment().since();
  alignment.set_since(since > 0 ? since : replaced.version);
  return OkStatus();
}

Status UndoAlignment(Space& space) {
  FIRTH_ASSIGN_OR_RETURN(const std::optional<QuantizedMatrix> rotation, RotationOf(space));
  if (!rotation) return OkStatus();
  Matrix inverse(rotation->rows(), rotation->rows());
  for (size_t i = 0; i < inverse.rows(); ++i) {
    const std::vector<float> row = (*rotation)[i];
    for (size_t j = 0; j < row.size(); ++j) inverse[j][i] = row[j];
  }
  Rotate(inverse, space);
  space.parts.erase(kRotationPart);
  return OkStatus();
}

void InheritAlignment(uint32_t version, v1::SpaceRecord& record) {
  v1::Alignment& alignment = *record.mutable_alignment();
  if (alignment.since() == 0) alignment.set_since(version);
  alignment.set_previous(version);
  alignment.set_cosine(1);
  alignment.clear_reason();
}

}  // namespace firth
