#include "trainer/count/count_model.h"

#include <absl/time/clock.h>

#include "lib/linalg/dense.h"
#include "lib/space/term_weights.h"
#include "trainer/count/column_choice.h"
#include "trainer/count/svd.h"
#include "trainer/count/weighting.h"

namespace firth {
namespace {

size_t FitDimension(size_t wanted, size_t most, Reporter& reporter) {
  if (wanted > most)
    reporter.Note(fmt::format("the matrix has room for {} dimensions, not {}", most, wanted));
  return std::min(wanted, most);
}

bool KeepsDocuments(const v1::TrainingOptions& options) {
  const bool plain =
      options.weighting() == v1::WEIGHTING_NONE || options.weighting() == v1::WEIGHTING_LOG;
  const bool of_documents = options.matrix() == v1::MATRIX_KIND_TERM_DOCUMENT ||
                            (options.matrix() == v1::MATRIX_KIND_TABLE && !plain);
  return of_documents && IsTermWeighting(options.weighting()) && !options.unit_rows() &&
         (options.reduction() == v1::REDUCTION_NONE || options.reduction() == v1::REDUCTION_SVD);
}

Status ReduceBySvd(const TrainingContext& training, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  const SparseMatrix& matrix = *space.vectors.sparse();
  const size_t rank =
      FitDimension(options.dim(), std::min(matrix.rows(), matrix.columns), training.reporter);
  const absl::Time start = absl::Now();
  FIRTH_ASSIGN_OR_RETURN(Svd svd, TruncatedSvd(matrix, rank, options.seed(), training));
  training.reporter.Note(fmt::format("{} cells factorised in {:.2f} s", matrix.cells.size(),
                                     absl::ToDoubleSeconds(absl::Now() - start)));
  space.record.mutable_singular_values()->Assign(svd.values.begin(), svd.values.end());
  if (space.documents.ids.size() > 0) {
    // A document is folded in as a query will be: its weighted counts times U.
    space.documents.vectors = Matrix(matrix.columns, rank);
    Matrix& documents = space.documents.vectors.mutable_dense();
    matrix.TransposeCells(training.threads)
        .MultiplyCells(svd.scaled_left, training.threads, documents);
    ScaleColumns(SingularPowers(space.record, -1), documents);
  }
  ScaleColumns(SingularPowers(space.record, options.singular_exponent() - 1), svd.scaled_left);
  space.vectors = std::move(svd.scaled_left);
  space.contexts = {};
  return OkStatus();
}

}  // namespace

Status WeighAndReduce(const TrainingContext& training, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  SparseMatrix& matrix = space.vectors.mutable_sparse();
  const Marginals sums(matrix);
  std::vector<double> merits =
      options.reduction() == v1::REDUCTION_ENTROPY ? ColumnEntropies(matrix, sums) : sums.columns;
  std::vector<float> term_weights = ApplyWeighting(options, sums, training.threads, matrix);
  if (KeepsDocuments(options)) {
    space.documents = {.ids = space.contexts, .term_weights = std::move(term_weights)};
    if (options.reduction() == v1::REDUCTION_NONE)
      space.documents.vectors = matrix.TransposeCells(training.threads);
  }
  if (matrix.cells.size() == 0 && matrix.background.empty()) {
    return Invalid("every cell of the weighted matrix is zero: give more text or more documents");
  }
  if (options.reduction() == v1::REDUCTION_SVD) {
    FIRTH_RETURN_IF_ERROR(ReduceBySvd(training, space));
  } else if (options.reduction() != v1::REDUCTION_NONE) {
    if (options.reduction() == v1::REDUCTION_VARIANCE) merits = ColumnVariances(matrix);
    KeepColumns(merits, FitDimension(options.dim(), matrix.columns, training.reporter), space);
  }
  if (options.unit_rows()) space.vectors.ScaleRowsToUnitLength(training.threads);
  return OkStatus();
}

}  // namespace firth
