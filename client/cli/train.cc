#include "trainer/pipeline/train.h"

#include "client/cli/command.h"
#include "client/cli/publish.h"
#include "trainer/pipeline/options.h"

namespace firth::cli {
namespace {

void AddSourceFlags(CLI::App& app, CorpusSource& source, CLI::Option* counts) {
  const std::string group = "Corpus";
  AddChoice<DocumentLayout>(app, "--documents",
                            {{"auto", DocumentLayout::kAuto}, {"lines", DocumentLayout::kLines},
                             {"files", DocumentLayout::kFiles}, {"jsonl", DocumentLayout::kJsonLines}},
                            source.layout, "What one document is; auto is jsonl for a file that starts like JSON, else lines")
      ->excludes(counts)->group(group);
  app.add_option("--text-field", source.text_fields, "The JSON fields that hold text [text]")
      ->delimiter(',')->allow_extra_args(false)->excludes(counts)->group(group);
  app.add_option("--id-field", source.id_field, "The JSON field that names a document [id]")->excludes(counts)->group(group);
  app.add_option("--encoding", source.encoding, "Such as windows-1252, if the text is not UTF-8")->group(group);
}

void AddModelFlags(CLI::App& app, v1::TrainingOptions& options) {
  std::string group = "Corpus";
  const auto add = [&](const char* field, const char* help) { AddField(app, options, field, help)->group(group); };
  add("tokenizer", "Unicode words in lower case, or prepared text as it is [unicode]");
  add("min_count", "Leave out rarer words [5]");
  add("max_words", "Keep only the N most frequent words");
  group = "Model (docs/models.md has each one's defaults)";
  add("model", "[skipgram]");
  add("dim", "The length of each vector");
  add("window", "Words of context on each side");
  add("epochs", "Passes over the corpus");
  add("learning_rate", "The first step size");
  add("seed", "With one thread, a seed always gives the same vectors");
  add("metric", "What queries use unless they name another");
  group = "Skip-gram and CBOW";
  add("objective", "[negative]");
  add("negative", "Negative samples for each window");
  add("sample", "Thin out words above this share of the corpus; 0 keeps all");
  group = "Count models and GloVe";
  add("matrix", "What the columns are");
  add("window_shape", "How distance weighs a count");
  add("sides", "Whether left and right are kept apart");
  add("max_contexts", "Only the N most frequent words are columns");
  add("weighting", "What counts become");
  add("smoothing", "Add this to every count before PMI [0]");
  add("context_smoothing", "Raise context counts to this power, usually 0.75 [1]");
  add("shift", "Lower PMI by log2 of this [1]");
  add("reduction", "How the matrix comes down to --dim columns");
  add("singular_exponent", "Vectors are U times the singular values to this power");
  AddField(app, options, "unit_rows", "Scale each vector to length 1", "--unit-rows,!--no-unit-rows")->group(group);
  add("x_max", "GloVe gives full weight to counts from this up [10]");
}

}  // namespace

Status TrainCommand(CLI::App& app, Parse parse) {
  Introduce(app, "train", "Train a space on text, and publish it as a new version",
            "firth train news.txt.gz more/ --name news --model skipgram --dim 300");
  std::vector<std::string> paths;
  CLI::Option* corpus = app.add_option("CORPUS", paths, "Files, folders or - for standard input; plain or compressed");
  const PublishFlags target(app);
  std::string table;
  CLI::Option* counts = app.add_option("--counts", table, "A TSV or CSV table of counts, in place of a corpus")->excludes(corpus);
  Workshop workshop{Console()};
  AddThreadsFlag(app, workshop.threads);
  size_t megabytes = 1000;
  const CLI::Option* memory = app.add_option("--memory", megabytes, "Megabytes for counting; the rest spills to disk [1000]")
                                  ->check(CLI::Range(1, 10'000'000).description(""))->excludes(counts);
  std::string scratch;
  app.add_option("--scratch", scratch, "The folder for temporary files [the store]")->type_name("DIR");
  CorpusSource source;
  AddSourceFlags(app, source, counts);
  v1::TrainingOptions given;
  AddModelFlags(app, given);

  return parse([&]() -> Status {
    if (paths.empty() && table.empty()) return Invalid("name a corpus, or a table with --counts");
    if (given.has_matrix() && (given.matrix() == v1::MATRIX_KIND_TABLE) == table.empty()) {
      return Invalid("--matrix table goes with --counts, and the others with a corpus");
    }
    if (!table.empty()) {
      given.set_matrix(v1::MATRIX_KIND_TABLE);
      if (!given.has_model()) given.set_model(v1::MODEL_COUNT);
      paths = {table};
    }
    FIRTH_ASSIGN_OR_RETURN(const v1::TrainingOptions options, CompleteOptions(given));
    if (*memory && !options.has_matrix() && options.model() != v1::MODEL_GLOVE) {
      return Invalid("--memory means nothing with --model {}", NameOf(options.model()));
    }
    FIRTH_RETURN_IF_ERROR(target.Check());
    source.paths.assign(paths.begin(), paths.end());
    workshop.memory_bytes = megabytes * 1'000'000;
    workshop.scratch = scratch.empty() ? target.store().root() : fs::path(scratch);
    FIRTH_ASSIGN_OR_RETURN(const Space space, Train(source, options, workshop));
    return target.Publish(space);
  });
}

}  // namespace firth::cli
