#include "trainer/pipeline/train.h"

#include <cmath>

#include "trainer/corpus/corpus.h"
#include "trainer/count/count_model.h"
#include "trainer/count/count_table.h"
#include "trainer/count/counting.h"
#include "trainer/count/glove.h"
#include "trainer/predict/predict.h"

namespace firth {
namespace {

Status LearnFromText(const CorpusSource& source, const Workshop& workshop, Space& space) {
  const v1::TrainingOptions& options = space.record.options();
  FIRTH_ASSIGN_OR_RETURN(Corpus corpus, ReadCorpus(source, options, workshop));
  if (options.has_window() && corpus.tokens == corpus.documents) {
    return Invalid("no document has two words: if the text has one word to a line, pass --documents files");
  }
  if (options.has_matrix()) {
    FIRTH_RETURN_IF_ERROR(CountMatrix(corpus, workshop, space));
  } else if (options.model() == v1::MODEL_GLOVE) {
    FIRTH_RETURN_IF_ERROR(TrainGlove(corpus, workshop, space));
  } else {
    FIRTH_RETURN_IF_ERROR(TrainPredictive(corpus, workshop, space));
  }
  space.vocabulary = std::move(corpus.vocabulary);
  space.record.set_corpus_tokens(corpus.tokens);
  space.record.set_corpus_documents(corpus.documents);
  return OkStatus();
}

}  // namespace

StatusOr<Space> Train(const CorpusSource& source, const v1::TrainingOptions& options,
                      const Workshop& workshop) {
  Space space;
  *space.record.mutable_options() = options;
  space.record.set_metric(options.metric());
  FIRTH_RETURN_IF_ERROR(options.matrix() == v1::MATRIX_KIND_TABLE
                            ? ReadCountTable(source.paths.front(), source.encoding, workshop.reporter, space)
                            : LearnFromText(source, workshop, space));
  if (options.has_matrix()) FIRTH_RETURN_IF_ERROR(WeighAndReduce(workshop, space));
  // The last steps of a run can overflow after the last loss was taken.
  for (const double length : space.vectors.Lengths(workshop.threads)) {
    if (!std::isfinite(length)) return Invalid("the vectors are not finite: lower --learning-rate");
  }
  return space;
}

}  // namespace firth
