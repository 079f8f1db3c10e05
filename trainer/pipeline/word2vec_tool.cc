#include "trainer/pipeline/word2vec_tool.h"

#include "lib/base/input.h"
#include "lib/base/random.h"
#include "lib/text/numbers.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
#include "trainer/predict/predict.h"

namespace firth {
namespace {

constexpr std::string_view kEndOfLine = "</s>";

StatusOr<Vocabulary> ReadVocabularyFile(const fs::path& path) {
  Vocabulary vocabulary;
  Tokenizer splitter(v1::TOKENIZER_WHITESPACE);
  FIRTH_RETURN_IF_ERROR(ReadOneInput(path, [&](Input& input) -> Status {
    for (;;) {
      FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(2 * kMaxWordBytes));
      if (!line) return OkStatus();
      const std::vector<std::string> fields = splitter.Split(*line);
      if (fields.empty()) continue;
      const auto count = ParseNumber<uint64_t>(fields.back());
      if (fields.size() != 2 || !count)
        return Invalid("{}: expected a word and its count, found {}", input.place(), Quoted(*line));
      if (fields[0] != kEndOfLine) vocabulary.Add(fields[0], *count);
    }
  }));
  return vocabulary;
}

void PrependEndOfLine(Matrix& matrix) {
  matrix.ResizeRows(matrix.rows() + 1);
  std::copy_backward(matrix.data(), matrix.data(matrix.rows() - 1), matrix.data(matrix.rows()));
  Random random(0);
  for (float& value : matrix[0]) value = random.Centered() / matrix.columns();
}

}  // namespace

StatusOr<Space> RunWord2Vec(const Word2VecJob& job, const TrainingContext& training) {
  std::optional<Vocabulary> given;
  if (!job.read_vocabulary.empty()) {
    FIRTH_ASSIGN_OR_RETURN(given, ReadVocabularyFile(job.read_vocabulary));
  }
  const auto choose = [&](Vocabulary counted) {
    if (const auto id = counted.words.Find(kEndOfLine)) counted.counts[*id] = 0;
    return SelectWords(given ? *given : counted, job.options);
  };
  const RecordSource source{
      .paths = {job.corpus}, .layout = DocumentLayout::kLines, .any_bytes = true};
  FIRTH_ASSIGN_OR_RETURN(const Corpus corpus, ReadCorpus(source, job.options, training, choose));
  Space space;
  Vocabulary& words = space.vocabulary;
  words.Add(kEndOfLine, corpus.documents);
  for (WordId id = 0; id < corpus.vocabulary.size(); ++id)
    words.Add(corpus.vocabulary.words[id], corpus.vocabulary.counts[id]);
  if (!job.save_vocabulary.empty()) {
    std::string text;
    for (WordId id = 0; id < words.size(); ++id)
      text += fmt::format("{} {}\n", words.words[id], words.counts[id]);
    FIRTH_RETURN_IF_ERROR(ReplaceFile(job.save_vocabulary, text));
  }
  if (!job.train) return space;
  *space.record.mutable_options() = job.options;
  FIRTH_RETURN_IF_ERROR(TrainPredictive(corpus, training, space));
  PrependEndOfLine(space.vectors.mutable_dense());
  return space;
}

}  // namespace firth
