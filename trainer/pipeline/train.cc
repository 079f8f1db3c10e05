#include "trainer/pipeline/train.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "lib/base/machine.h"
#include "lib/synonyms/evidence.h"
#include "lib/text/subwords.h"
#include "trainer/align/align.h"
#include "trainer/corpus/corpus.h"
#include "trainer/count/count_model.h"
#include "trainer/count/count_table.h"
#include "trainer/count/learn_phrases.h"
#include "trainer/pipeline/models.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/size_rule.h"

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

// A model of windows learns only from words that share a document.
Status CheckWordsHaveNeighbors(const Corpus& corpus, const TrainingContext& training) {
  std::array<double, 2> sums = {};
  auto& [words, alone] = sums;
  size_t length = 0;
  FIRTH_RETURN_IF_ERROR(corpus.stream.ForEachPiece([&](std::span<const WordId> piece) {
    for (const WordId id : piece) {
      if (id != kEndOfDocument) {
        ++length;
        continue;
      }
      words += length;
      alone += std::exchange(length, 0) == 1;
    }
    return OkStatus();
  }));
  words += length;
  if (training.ranks != nullptr) training.ranks->Sum(sums);
  constexpr double kMostAlone = 0.9;
  if (alone < kMostAlone * words) return OkStatus();
  return Invalid(
      "{} document has two words of the vocabulary, so there is nothing to learn from: if the text "
      "has one word to a line, pass --documents files, or else lower --min-count",
      alone < words ? "hardly any" : "no");
}

Status LearnFromText(const RecordSource& source, const TrainingContext& training, const Space* base,
                     Space& space) {
  v1::TrainingOptions& options = *space.record.mutable_options();
  const ModelTraits& traits = *TraitsOf(options.model());
  const auto choose_words = [&](const Vocabulary& counted) {
    if (traits.fit_to_tokens != nullptr) traits.fit_to_tokens(counted.total(), options);
    return base ? Extended(base->vocabulary, counted, options) : SelectWords(counted, options);
  };
  FIRTH_ASSIGN_OR_RETURN(Corpus corpus, ReadCorpus(source, options, training, choose_words, base));
  space.record.set_tokenizer_version(corpus.tokenizer_version);
  if (options.has_window()) FIRTH_RETURN_IF_ERROR(CheckWordsHaveNeighbors(corpus, training));
  FIRTH_ASSIGN_OR_RETURN(space.phrases,
                         base ? base->phrases : LearnPhrases(options, training, corpus));
  FitToVocabulary(corpus.vocabulary.size(), traits.buckets_per_word, space.record);
  FIRTH_RETURN_IF_ERROR(traits.train(corpus, training, space, base));
  const auto& losses = space.record.epoch_losses();
  if (base == nullptr && !losses.empty() && std::ranges::count(losses, 0.0) == losses.size()) {
    return Invalid("training made no prediction, so the vectors are still random: give more text{}",
                   options.sample() > 0 ? ", or keep all of it with --sample 0" : "");
  }
  if (options.subwords())
    space.known_ngrams = KnownNgrams(corpus.vocabulary.words, space.record.subwords());
  space.vocabulary = std::move(corpus.vocabulary);
  space.record.set_corpus_tokens(corpus.tokens + (base ? base->record.corpus_tokens() : 0));
  space.record.set_corpus_documents(corpus.documents +
                                    (base ? base->record.corpus_documents() : 0));
  if (options.has_matrix()) FIRTH_RETURN_IF_ERROR(WeighAndReduce(training, space));
  if (!training.leads()) return OkStatus();
  const WordStream words{corpus.stream.size(), std::bind_front(&TokenStream::Read, &corpus.stream)};
  return AddSynonymEvidence(words, training.threads, space, base);
}

}  // namespace

StatusOr<Space> Train(const RecordSource& source, const v1::TrainingOptions& options,
                      const TrainingContext& training, const Base* base, const fs::path& pairs) {
  const ModelTraits& traits = *TraitsOf(options.model());
  if (traits.train_on_documents == nullptr && (!pairs.empty() || !source.kept_fields.empty()))
    return Invalid("{} needs --model search", pairs.empty() ? "--keep-field" : "--pairs");
  if (training.ranks != nullptr) {
    if (!IsPredictive(options))
      return Invalid("under MPI, --model must be blend, skipgram or cbow");
    if (options.phrases() > 0 && base == nullptr)
      return Invalid("phrases cannot be learned under MPI");
    if (std::ranges::count(source.paths, "-") > 0)
      return Invalid("under MPI, the corpus must be files that every rank can read");
  }
  if (base != nullptr && !base->space.has_training_state()) {
    return Error(StatusCode::kFailedPrecondition,
                 "{} cannot be trained further, since its training state was pruned", base->name);
  }
  SaveAddressSpace();
  Space space;
  if (base != nullptr) space.record.set_continued_from(base->name);
  *space.record.mutable_options() = options;
  space.record.set_metric(options.metric());
  if (traits.train_on_documents != nullptr) {
    FIRTH_RETURN_IF_ERROR(traits.train_on_documents(source, pairs, training, space));
    return space;
  }
  if (options.matrix() == v1::MATRIX_KIND_TABLE) {
    FIRTH_RETURN_IF_ERROR(
        ReadCountTable(source.paths.front(), source.encoding, training.reporter, space));
    FIRTH_RETURN_IF_ERROR(WeighAndReduce(training, space));
  } else {
    FIRTH_RETURN_IF_ERROR(LearnFromText(source, training, base ? &base->space : nullptr, space));
  }
  if (training.replaced != nullptr)
    FIRTH_RETURN_IF_ERROR(AlignTo(*training.replaced, training.threads, space));
  return space;
}

}  // namespace firth
