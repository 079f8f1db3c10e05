#include "trainer/pipeline/train.h"

#include "lib/text/subwords.h"
#include "trainer/blend/blend.h"
#include "trainer/corpus/corpus.h"
#include "trainer/count/count_model.h"
#include "trainer/count/count_table.h"
#include "trainer/count/counting.h"
#include "trainer/count/glove.h"
#include "trainer/count/learn_phrases.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/size_rule.h"
#include "trainer/predict/predict.h"

namespace firth {
namespace {

// Every word of `base`, with its new occurrences added, and the new words that `options` keep.
Vocabulary Extended(const Vocabulary& base, const Vocabulary& counted,
                    const v1::TrainingOptions& options) {
  const Vocabulary frequent = SelectWords(counted, options);
  Vocabulary all = base;
  for (WordId id = 0; id < counted.size(); ++id) {
    const std::string_view word = counted.words[id];
    if (base.words.Find(word) || frequent.words.Find(word)) all.Add(word, counted.counts[id]);
  }
  return SelectWords(all, {});
}

Status LearnFromText(const CorpusSource& source, const TrainingContext& training, const Space* base,
                     Space& space) {
  v1::TrainingOptions& options = *space.record.mutable_options();
  FIRTH_ASSIGN_OR_RETURN(Corpus corpus, ReadCorpus(
                                            source, options, training,
                                            [&](const Vocabulary& counted) {
                                              FitToTokens(counted.total(), options);
                                              return base ? Extended(base->vocabulary, counted,
                                                                     options)
                                                          : SelectWords(counted, options);
                                            },
                                            base));
  space.record.set_tokenizer_version(corpus.tokenizer_version);
  if (options.has_window() && corpus.tokens == corpus.documents) {
    return Invalid(
        "no document has two words: if the text has one word to a line, pass --documents files");
  }
  FIRTH_ASSIGN_OR_RETURN(space.phrases,
                         base ? base->phrases : LearnPhrases(options, training, corpus));
  FitToVocabulary(corpus.vocabulary.size(), space.record);
  if (options.has_matrix()) {
    FIRTH_RETURN_IF_ERROR(CountMatrix(corpus, training, space));
  } else if (options.model() == v1::MODEL_GLOVE) {
    FIRTH_RETURN_IF_ERROR(TrainGlove(corpus, training, space));
  } else if (options.model() == v1::MODEL_BLEND) {
    FIRTH_RETURN_IF_ERROR(TrainBlend(corpus, training, space, base));
  } else {
    FIRTH_RETURN_IF_ERROR(TrainPredictive(corpus, training, space, base));
  }
  if (options.subwords())
    space.known_ngrams = KnownNgrams(corpus.vocabulary.words, space.record.subwords());
  space.vocabulary = std::move(corpus.vocabulary);
  space.record.set_corpus_tokens(corpus.tokens + (base ? base->record.corpus_tokens() : 0));
  space.record.set_corpus_documents(corpus.documents +
                                    (base ? base->record.corpus_documents() : 0));
  return OkStatus();
}

}  // namespace

StatusOr<Space> Train(const CorpusSource& source, const v1::TrainingOptions& options,
                      const TrainingContext& training, const Base* base) {
  if (training.ranks != nullptr) {
    if (!IsPredictive(options))
      return Invalid("under MPI, --model must be blend, skipgram or cbow");
    if (options.phrases() > 0 && base == nullptr)
      return Invalid("phrases cannot be learned under MPI");
    if (std::ranges::count(source.paths, "-") > 0)
      return Invalid("under MPI, the corpus must be files that every rank can read");
  }
  Space space;
  if (base != nullptr) space.record.set_continued_from(base->name);
  *space.record.mutable_options() = options;
  space.record.set_metric(options.metric());
  FIRTH_RETURN_IF_ERROR(
      options.matrix() == v1::MATRIX_KIND_TABLE
          ? ReadCountTable(source.paths.front(), source.encoding, training.reporter, space)
          : LearnFromText(source, training, base ? &base->space : nullptr, space));
  if (options.has_matrix()) FIRTH_RETURN_IF_ERROR(WeighAndReduce(training, space));
  return space;
}

}  // namespace firth
