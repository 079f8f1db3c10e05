#include "trainer/count/count_model.h"

#include <cmath>

#include "lib/linalg/dense.h"
#include "trainer/count/column_choice.h"
#include "trainer/count/svd.h"
#include "trainer/count/weighting.h"

namespace firth {
namespace {

size_t FitDimension(size_t wanted, size_t most, Reporter& reporter) {
  if (wanted > most) reporter.Note(fmt::format("the matrix has room for {} dimensions, not {}", most, wanted));
  return std::min(wanted, most);
}

Status ReduceBySvd(const Workshop& workshop, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  const SparseMatrix& matrix = *space.vectors.sparse();
  const size_t rank = FitDimension(options.dim(), std::min(matrix.rows(), matrix.columns), workshop.reporter);
  FIRTH_ASSIGN_OR_RETURN(Svd svd, TruncatedSvd(matrix, rank, options.seed(), workshop));
  space.record.mutable_singular_values()->Assign(svd.values.begin(), svd.values.end());
  for (double& value : svd.values) value = value > 0 ? std::pow(value, options.singular_exponent() - 1) : 0;
  ScaleColumns(svd.values, svd.scaled_left);
  space.vectors.storage = std::move(svd.scaled_left);
  space.contexts = {};
  return OkStatus();
}

}  // namespace

Status WeighAndReduce(const Workshop& workshop, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  SparseMatrix& matrix = std::get<SparseMatrix>(space.vectors.storage);
  const Marginals sums(matrix);
  std::vector<double> merits = options.reduction() == v1::REDUCTION_ENTROPY ? ColumnEntropies(matrix, sums) : sums.columns;
  ApplyWeighting(options, sums, workshop.threads, matrix);
  if (matrix.cells.size() == 0 && matrix.background.empty()) {
    return Invalid("every cell of the weighted matrix is zero: give more text or more documents");
  }
  if (options.reduction() == v1::REDUCTION_SVD) {
    FIRTH_RETURN_IF_ERROR(ReduceBySvd(workshop, space));
  } else if (options.reduction() != v1::REDUCTION_NONE) {
    if (options.reduction() == v1::REDUCTION_VARIANCE) merits = ColumnVariances(matrix);
    KeepColumns(merits, FitDimension(options.dim(), matrix.columns, workshop.reporter), space);
  }
  if (options.unit_rows()) space.vectors.ScaleRowsToUnitLength(workshop.threads);
  return OkStatus();
}

}  // namespace firth
