#include "trainer/search/search_model.h"

#include <algorithm>
#include <cmath>
#include <functional>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/search/collection.h"
#include "lib/search/text_query.h"
#include "lib/space/bm25.h"
#include "lib/synonyms/evidence.h"
#include "lib/text/utf8.h"
#include "trainer/align/align.h"
#include "trainer/search/contrastive.h"
#include "trainer/search/language.h"
#include "trainer/search/query_log.h"
#include "trainer/search/read_documents.h"
#include "trainer/search/segment_writer.h"

namespace firth {
namespace {

StatusOr<DocumentTable> ReadCollection(const RecordSource& source, const QueryLog& log,
                                       Reporter& reporter, v1::SearchRecord& search) {
  search.mutable_text_fields()->Assign(source.text_fields.begin(), source.text_fields.end());
  search.mutable_kept_fields()->Assign(source.kept_fields.begin(), source.kept_fields.end());
  search.set_id_field(source.id_field);
  DocumentTable::Builder documents;
  FIRTH_ASSIGN_OR_RETURN(const DocumentCounts counts,
                         ReadDocuments(source, std::bind_front(&QueryLog::QueriesOf, &log),
                                       reporter, documents, search));
  constexpr uint64_t kRecordsPerRepeat = 5;
  if (counts.repeated * kRecordsPerRepeat > counts.records + kRecordsPerRepeat) {
    return Invalid("{} of {} records repeat an id: name a field that differs with --id-field",
                   counts.repeated, counts.records);
  }
  return std::move(documents).Finish();
}

void SettleLanguage(const DocumentTable& documents, Reporter& reporter,
                    v1::TrainingOptions& options) {
  if (options.has_language()) return;
  const auto [name, stemmer] = DetectLanguage(documents);
  options.set_language(stemmer);
  reporter.Note(fmt::format("the language is {}{}; --language names another",
                            name.empty() ? "not clear" : name,
                            stemmer == kNoLanguage ? ", so words are not stemmed" : ""));
}

// The stems that get vectors. The vocabulary shows each as its commonest form.
struct Terms {
  Lexicon stems;
  Vocabulary vocabulary;
  std::vector<WordId> word_rows;  // kAbsentTerm for a word whose stem has no vector.
};

Terms ChooseTerms(const Vocabulary& words, const v1::TrainingOptions& options, Analyzer& analyzer) {
  Vocabulary stems;
  std::vector<WordId> word_stems(words.size());
  std::vector<WordId> forms;
  for (WordId word = 0; word < words.size(); ++word) {
    const WordId stem = stems.Add(analyzer.Stem(words.words[word]), words.counts[word]);
    word_stems[word] = stem;
    if (stem == forms.size()) forms.push_back(word);
    if (words.counts[word] > words.counts[forms[stem]]) forms[stem] = word;
  }
  Vocabulary all;
  for (WordId stem = 0; stem < stems.size(); ++stem)
    all.Add(words.words[forms[stem]], stems.counts[stem]);
  Terms terms{.vocabulary = SelectWords(all, options)};
  std::vector<WordId> stem_rows(stems.size(), kAbsentTerm);
  for (WordId row = 0; row < terms.vocabulary.size(); ++row) {
    const WordId stem = all.words.Find(terms.vocabulary.words[row]).value_or(0);
    stem_rows[stem] = row;
    terms.stems.Add(stems.words[stem]);
  }
  for (const WordId stem : word_stems) terms.word_rows.push_back(stem_rows[stem]);
  return terms;
}

std::vector<float> IdfsOf(const Passages& passages, const Terms& terms) {
  std::vector<uint32_t> frequencies(terms.stems.size());
  std::vector<uint32_t> last_seen(terms.stems.size(), UINT32_MAX);
  for (uint32_t i = 0; i < passages.list.size(); ++i) {
    for (const Token token : passages.TokensOf(passages.list[i])) {
      const WordId row = terms.word_rows[IdOf(token)];
      if (row != kAbsentTerm) frequencies[row] += std::exchange(last_seen[row], i) != i;
    }
  }
  std::vector<float> idfs(frequencies.size());
  for (size_t row = 0; row < idfs.size(); ++row)
    idfs[row] = bm25::Idf(passages.list.size(), frequencies[row]);
  return idfs;
}

// The words in their places, as every model's corpus has them.
StatusOr<Corpus> CorpusOf(const Passages& passages, const Terms& terms, const fs::path& scratch) {
  Corpus corpus{.vocabulary = terms.vocabulary, .documents = passages.titles.size()};
  FIRTH_ASSIGN_OR_RETURN(corpus.stream, TokenStream::Create(scratch));
  std::vector<WordId> piece;
  for (const Passage& passage : passages.list) {
    corpus.tokens += passage.length;
    for (const Token token : passages.TokensOf(passage)) {
      if ((token & kJoinedToken) == 0 && terms.word_rows[token] != kAbsentTerm)
        piece.push_back(terms.word_rows[token]);
    }
    piece.push_back(kEndOfDocument);
    constexpr size_t kPieceIds = 1 << 16;
    if (piece.size() < kPieceIds && &passage != &passages.list.back()) continue;
    FIRTH_RETURN_IF_ERROR(corpus.stream.Append(piece));
    piece.clear();
  }
  return corpus;
}

StatusOr<std::vector<LoggedQuery>> LoggedQueries(const QueryLog& log,
                                                 const DocumentTable& documents,
                                                 const Passages& passages, const Terms& terms,
                                                 Analyzer& analyzer, Reporter& reporter) {
  std::vector<LoggedQuery> logged;
  for (const QueryLog::Pair& pair : log.pairs) {
    const std::optional<uint32_t> document = documents.Find(log.ids[pair.id]);
    if (!document) continue;
    LoggedQuery& query = logged.emplace_back();
    query.passage = std::ranges::lower_bound(passages.list, *document, {}, &Passage::document) -
                    passages.list.begin();
    analyzer.Split(log.queries[pair.query], [&](const SearchToken& token) {
      if (const auto row = terms.stems.Find(analyzer.Stem(token.text))) query.rows.push_back(*row);
    });
  }
  if (log.pairs.empty()) return logged;
  if (logged.empty()) {
    return Invalid("no id of --pairs, such as {}, is a document's: each row is a query, then an id",
                   Quoted(log.ids[0]));
  }
  reporter.Note(fmt::format("learning from {} logged queries; {} more name no document",
                            logged.size(), log.pairs.size() - logged.size()));
  return logged;
}

// Each component has variance 1. A rare word keeps much of this start, by which it matches itself.
// So the start follows from the stem, and is the same when the space is trained again.
Matrix FirstVectors(const Lexicon& stems, const v1::TrainingOptions& options) {
  Matrix vectors(stems.size(), options.dim());
  for (WordId row = 0; row < stems.size(); ++row) {
    Random random(~options.seed(), XXH3_64bits(stems[row].data(), stems[row].size()));
    for (float& value : vectors[row]) value = std::sqrt(12.0F) * random.Centered();
  }
  return vectors;
}

Status LearnVectors(const Examples& examples, size_t passages, const Lexicon& stems,
                    std::span<const float> idfs, const Corpus& corpus,
                    const TrainingContext& training, Space& space) {
  // A small collection needs 600 steps, and more overfit it. A large one needs fewer passes.
  constexpr size_t kFewestStepsPerEpoch = 60;
  constexpr size_t kMostSteps = 12'000;
  const size_t steps = std::max(kFewestStepsPerEpoch, passages / ContrastiveTrainer::kBatch);
  v1::TrainingOptions& options = *space.record.mutable_options();
  if (!options.has_epochs()) options.set_epochs(std::clamp<size_t>(kMostSteps / steps, 2, 10));
  Matrix vectors = FirstVectors(stems, options);
  Matrix squares(1, idfs.size());
  std::vector<ContrastiveTrainer> trainers;
  trainers.reserve(training.threads);
  while (trainers.size() < training.threads)
    trainers.emplace_back(examples, idfs, options.learning_rate(), vectors, squares);
  const EpochPlan plan{.epochs = options.epochs(),
                       .parts = steps,
                       .seed = options.seed(),
                       .units_per_epoch = steps * ContrastiveTrainer::kBatch,
                       .unit = "examples",
                       .state = {&vectors, &squares}};
  const auto step = [&](Task& task) { return trainers[task.thread].Step(task.random); };
  FIRTH_RETURN_IF_ERROR(RunEpochs(plan, corpus, training, step, space.record));
  space.vectors = std::move(vectors);
  return OkStatus();
}

}  // namespace

Status TrainSearchModel(const RecordSource& source, const fs::path& pairs,
                        const TrainingContext& training, Space& space) {
  v1::SpaceRecord& record = space.record;
  v1::SearchRecord& search = *record.mutable_search();
  FIRTH_ASSIGN_OR_RETURN(const QueryLog log, pairs.empty() ? QueryLog() : QueryLog::Read(pairs));
  FIRTH_ASSIGN_OR_RETURN(const DocumentTable documents,
                         ReadCollection(source, log, training.reporter, search));
  SettleLanguage(documents, training.reporter, *record.mutable_options());
  Analyzer analyzer(record.options().language());
  Passages passages = SplitIntoPassages(documents, analyzer);
  const Terms terms = ChooseTerms(passages.words, record.options(), analyzer);
  if (terms.stems.size() == 0) return Invalid("the documents have no words to learn from");
  if (passages.list.size() < 2)
    return Invalid("a search model learns to tell documents apart, and there is only one");
  FIRTH_ASSIGN_OR_RETURN(const Corpus corpus, CorpusOf(passages, terms, training.scratch));
  training.reporter.Note(
      fmt::format("read {} tokens in {} documents, as {} passages; {} stems get vectors",
                  corpus.tokens, documents.size(), passages.list.size(), terms.stems.size()));
  FIRTH_ASSIGN_OR_RETURN(
      const std::vector<LoggedQuery> logged,
      LoggedQueries(log, documents, passages, terms, analyzer, training.reporter));
  record.set_tokenizer_version(kTokenizerVersion);
  record.set_corpus_tokens(corpus.tokens);
  record.set_corpus_documents(documents.size());
  record.set_searchable_documents(documents.size());
  search.set_logged_queries(logged.size());
  search.set_mean_length(std::max(1.0, 1.0 * corpus.tokens / passages.list.size()));

  const std::vector<float> idfs = IdfsOf(passages, terms);
  const Examples examples(passages, terms.word_rows, idfs.size(), logged);
  FIRTH_RETURN_IF_ERROR(
      LearnVectors(examples, passages.list.size(), terms.stems, idfs, corpus, training, space));
  space.vocabulary = terms.vocabulary;
  if (training.replaced != nullptr)
    FIRTH_RETURN_IF_ERROR(AlignTo(*training.replaced, training.threads, space));
  TextModel::Save(terms.stems, idfs, space);
  const WordStream words{corpus.stream.size(), std::bind_front(&TokenStream::Read, &corpus.stream)};
  FIRTH_RETURN_IF_ERROR(AddSynonymEvidence(words, training.threads, space));

  FIRTH_ASSIGN_OR_RETURN(const TextModel model, TextModel::Open(space));
  constexpr uint32_t kFirstSegment = 1;
  search.add_segments(kFirstSegment);
  space.parts[kDeletionsPart].Put(SegmentName(kFirstSegment), Array<uint32_t>());
  FIRTH_ASSIGN_OR_RETURN(
      space.parts[SegmentName(kFirstSegment)],
      WriteSegment(documents, std::move(passages), model, record, training.threads));
  return OkStatus();
}

}  // namespace firth
