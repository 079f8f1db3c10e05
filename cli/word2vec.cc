#include "cli/command.h"
#include "lib/base/machine.h"
#include "lib/formats/export.h"
#include "server/geometry/layout.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/word2vec_tool.h"

namespace firth::cli {

namespace {

Status WriteClasses(Space space, size_t classes, size_t threads, const fs::path& path) {
  std::vector<WordId> rows(space.vocabulary.size());
  if (classes > rows.size())
    return Invalid("-classes is {}, and there are only {} words", classes, rows.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Scorer scorer(std::make_shared<Vectors>(std::move(space.vectors)), threads);
  FIRTH_ASSIGN_OR_RETURN(const std::vector<uint32_t> clusters,
                         ClusterRows(PointMaker(scorer, rows, v1::METRIC_COSINE), rows, classes, 0,
                                     threads, [] { return false; }));
  std::string text;
  for (const WordId row : rows)
    text += fmt::format("{} {}\n", space.vocabulary.words[row], clusters[row]);
  return ReplaceFile(path, text);
}

}  // namespace

Status Word2VecCommand(CLI::App& app, Parse parse) {
  Introduce(app, "word2vec",
            "Train with the original word2vec tool's flags and defaults\nEach flag may have one "
            "dash, as in that tool, or two.",
            "firth word2vec -train text8 -output vectors.bin -size 200 -cbow 0 -binary 1");
  std::string corpus;
  std::string output;
  std::string save_vocabulary;
  std::string read_vocabulary;
  v1::TrainingOptions given;
  given.set_tokenizer(v1::TOKENIZER_WHITESPACE);
  given.set_sample(1e-3);
  app.add_option("--train", corpus, "The text, a sentence to a line")->required();
  app.add_option("--output", output, "The file for the vectors or the classes");
  app.add_option("--save-vocab", save_vocabulary, "Write each word and its count to this file");
  app.add_option("--read-vocab", read_vocabulary, "Take the words and their counts from this file");
  AddField(app, given, "dim", "The length of each vector [100]", "--size");
  AddField(app, given, "window", "Words of context on each side [5]");
  AddField(app, given, "sample", "Thin out words above this share of the corpus [0.001]");
  AddField(app, given, "epochs", "Passes over the corpus [5]", "--iter");
  AddField(app, given, "min_count", "Leave out rarer words [5]");
  AddField(app, given, "learning_rate", "The first step size [0.05 for CBOW, 0.025 for skip-gram]",
           "--alpha");
  const auto number = [&](const char* flag, unsigned& value, const char* help) {
    app.add_option(flag, value, help)->capture_default_str();
  };
  unsigned cbow = 1;
  unsigned hierarchical = 0;
  unsigned negative = 5;
  unsigned threads = 12;
  unsigned classes = 0;
  unsigned debug = 2;
  unsigned binary = 0;
  number("--cbow", cbow, "1 for CBOW, 0 for skip-gram");
  number("--hs", hierarchical, "1 adds the hierarchical softmax");
  number("--negative", negative, "Negative samples; 0 for none");
  number("--threads", threads, "At most this many, and no more than there are cores");
  number("--classes", classes, "Write this many word classes in place of vectors");
  number("--debug", debug, "0 prints no progress");
  number("--binary", binary, "1 writes the vectors in binary");
  const StoreFlag unused(app);
  app.get_option("--store")->group("");

  return parse([&] {
    if (output.empty() && save_vocabulary.empty()) return Invalid("give -output or -save-vocab");
    if (negative == 0 && hierarchical == 0)
      return Invalid("with -negative 0 and -hs 0 nothing would be learned");
    given.set_model(cbow != 0 ? v1::MODEL_CBOW : v1::MODEL_SKIPGRAM);
    given.set_objective(hierarchical == 0 ? v1::OBJECTIVE_NEGATIVE
                        : negative == 0   ? v1::OBJECTIVE_HIERARCHICAL
                                          : v1::OBJECTIVE_COMBINED);
    if (negative > 0) given.set_negative(negative);
    if (given.has_min_count() && given.min_count() == 0) given.set_min_count(1);
    FIRTH_ASSIGN_OR_RETURN(const v1::TrainingOptions options, CompleteOptions(given));
    // Temporary files go beside the output, so a folder that is closed is found before training.
    const fs::path folder = fs::absolute(output.empty() ? save_vocabulary : output).parent_path();
    const bool is_stream = output == "-" || (fs::exists(output) && !fs::is_regular_file(output));
    const TrainingContext training{debug > 0 ? Console() : Silence(),
                                   is_stream ? fs::temp_directory_path() : folder,
                                   std::clamp<size_t>(threads, 1, AvailableCores())};
    FIRTH_ASSIGN_OR_RETURN(Space space, RunWord2Vec({corpus, read_vocabulary, save_vocabulary,
                                                     !output.empty(), options},
                                                    training));
    if (output.empty()) return OkStatus();
    if (classes > 0) return WriteClasses(std::move(space), classes, training.threads, output);
    return ExportVectors(space, output,
                         binary != 0 ? ExportFormat::kWord2VecBinary : ExportFormat::kWord2Vec);
  });
}

}  // namespace firth::cli
