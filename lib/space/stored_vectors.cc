// Vectors as the arrays of a part. docs/store.md lists them.
#include <array>

#include "lib/space/vectors.h"

namespace firth {
namespace {

constexpr std::array<std::pair<const char*, std::vector<float> Background::*>, 3>
    kBackgroundArrays = {{
        {".row_terms", &Background::row_terms},
        {".column_terms", &Background::column_terms},
        {".row_scales", &Background::row_scales},
    }};

// The cells are viewed. The rest, a few numbers for each row and column, is copied.
StatusOr<SparseMatrix> OpenSparse(const Part& part, size_t columns, std::span<const Cell> cells) {
  FIRTH_ASSIGN_OR_RETURN(const auto offsets, part.Get<uint64_t>(".offsets"));
  FIRTH_ASSIGN_OR_RETURN(const auto kind, part.Get<Background::Kind>(".background"));
  if (offsets.empty() || offsets[offsets.size() - 1] != cells.size() || kind.size() != 1)
    return absl::DataLossError("stored arrays are not a sparse matrix");
  SparseMatrix matrix{.columns = columns,
                      .offsets = {offsets.begin(), offsets.end()},
                      .cells = Buffer<Cell>::View(cells),
                      .background = {.kind = kind[0]}};
  for (const auto& [suffix, member] : kBackgroundArrays) {
    FIRTH_ASSIGN_OR_RETURN(const auto terms, part.Get<float>(suffix));
    (matrix.background.*member).assign(terms.begin(), terms.end());
  }
  return matrix;
}

}  // namespace

void SaveVectors(const std::shared_ptr<const Vectors>& vectors, const std::string& name,
                 size_t threads, Part& part) {
  if (vectors->stored_) {
    for (const auto& [suffix, array] : vectors->stored_->arrays.arrays())
      part.Put(name + suffix, array);
    return;
  }
  const Array<double> lengths = vectors->Lengths(threads);
  part.Put(name + ".lengths", lengths);
  part.Put(name + ".dimension", Array<size_t>::Copy(std::array{vectors->dimension()}));
  if (const Matrix* dense = vectors->dense()) {
    part.Put(name + ".values",
             Array<float>({dense->data(), dense->rows() * dense->stride()}, vectors));
    return CodeTable::Encode(*dense, lengths.span(), threads).Save(name, part);
  }
  const SparseMatrix& sparse = *vectors->sparse();
  part.Put(name + ".values", Array<Cell>(sparse.cells, vectors));
  part.Put(name + ".offsets", Array<uint64_t>::Copy(sparse.offsets));
  part.Put(name + ".background", Array<Background::Kind>::Copy({&sparse.background.kind, 1}));
  for (const auto& [suffix, member] : kBackgroundArrays)
    part.Put(name + suffix, Array<float>::Copy(sparse.background.*member));
}

StatusOr<Vectors> Vectors::Open(const Part& part, const std::string& name) {
  auto stored = std::make_unique<Stored>();
  Part& own = stored->arrays;
  for (const auto& [full_name, array] : part.arrays()) {
    if (full_name.starts_with(name + '.')) own.Put(full_name.substr(name.size()), array);
  }
  FIRTH_ASSIGN_OR_RETURN(stored->values, own.Get<std::byte>(".values"));
  FIRTH_ASSIGN_OR_RETURN(stored->lengths, own.Get<double>(".lengths"));
  FIRTH_ASSIGN_OR_RETURN(const auto dimension, own.Get<size_t>(".dimension"));
  const size_t rows = stored->lengths.size();
  Status misshapen = Error(StatusCode::kDataLoss, "the stored {} have the wrong shape", name);
  if (dimension.size() != 1) return misshapen;
  Vectors vectors;
  if (own.Has(".offsets")) {
    FIRTH_ASSIGN_OR_RETURN(vectors,
                           OpenSparse(own, dimension[0], stored->values.As<Cell>().unchecked()));
    if (vectors.rows() != rows) return misshapen;
  } else {
    const std::span<const float> values = stored->values.As<float>().unchecked();
    if (values.size() != rows * RoundUp(dimension[0], Matrix::kLineFloats)) return misshapen;
    vectors = Matrix::View(values, rows, dimension[0]);
    FIRTH_ASSIGN_OR_RETURN(stored->codes, CodeTable::Open(own, ""));
  }
  vectors.stored_ = std::move(stored);
  return vectors;
}

}  // namespace firth
