#include "trainer/pipeline/train.h"

#include "cli/command.h"
#include "cli/dry_run.h"
#include "cli/publish.h"
#include "cli/record_flags.h"
#include "lib/embed/analyzer.h"
#include "trainer/corpus/chunk_encoder.h"
#include "trainer/pipeline/join_ranks.h"
#include "trainer/pipeline/options.h"

namespace firth::cli {
namespace {

void AddModelFlags(CLI::App& app, v1::TrainingOptions& options) {
  std::string group = "Corpus";
  const auto add = [&](const char* field, const char* help) {
    AddField(app, options, field, help)->group(group);
  };
  add("tokenizer", "Unicode words in lower case, or prepared text as it is [unicode]");
  add("min_count", "Leave out rarer words [5; for a blend, by the size of the corpus]");
  add("max_words", "Keep only the N most frequent words");
  add("phrases", "Passes that join phrases: 1 makes new_york, and 2 new_york_times [0]");
  add("phrase_threshold", "A higher one makes fewer phrases [100]");
  group = "Model (docs/models.md has each one's defaults)";
  add("model", "[blend]");
  add("dim", "The length of each vector");
  add("window", "Words of context on each side");
  add("epochs", "Passes over the corpus");
  add("learning_rate", "The first step size");
  add("seed", "With one thread, a seed always gives the same vectors");
  add("metric", "What queries use unless they name another");
  group = "Search";
  add("language", "The language to stem in, such as german or de, or none [detected]");
  group = "Blend, skip-gram and CBOW";
  add("objective", "For skip-gram and CBOW [negative]");
  add("negative", "Negative samples for each window");
  add("sample", "Thin out words above this share of the corpus; 0 keeps all");
  add("position_weights", "CBOW learns how much each place in the window counts");
  AddField(app, options, "subwords",
           "Learn character n-grams too, so that unknown words get vectors [only in a blend]",
           "--subwords,!--no-subwords")
      ->group(group);
  add("min_ngram", "The fewest characters in an n-gram [3]");
  add("max_ngram", "The most characters in an n-gram [6]");
  add("buckets", "How many vectors the n-grams share [8 a word; in a blend, 2]");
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
  AddField(app, options, "unit_rows", "Scale each vector to length 1",
           "--unit-rows,!--no-unit-rows")
      ->group(group);
  add("x_max", "GloVe gives full weight to counts from this up [10]");
}

struct TrainFlags {
  explicit TrainFlags(CLI::App& app) : target(app) {
    CLI::Option* corpus = app.add_option(
        "CORPUS", paths, "Files, folders or - for standard input; plain or compressed");
    CLI::Option* counts =
        app.add_option("--counts", table, "A TSV or CSV table of counts, in place of a corpus")
            ->excludes(corpus);
    app.add_option("--from", from,
                   "Train this blend, skip-gram or CBOW space further, with its options")
        ->type_name("SPACE")
        ->excludes(counts);
    AddThreadsFlag(app, threads);
    app.add_option("--memory", megabytes, "Megabytes for counting; the rest spills to disk [1000]")
        ->check(CLI::Range(1, 10'000'000).description(""))
        ->excludes(counts);
    app.add_option("--scratch", scratch, "The folder for temporary files [the store]")
        ->type_name("DIR");
    CLI::Option* every = app.add_option("--checkpoint-every", checkpoint_seconds,
                                        "Seconds between checkpoints [100 times what one takes]")
                             ->check(CLI::Range(0.0, 1e9).description(""));
    app.add_flag("--no-checkpoint", no_checkpoint, "Neither save nor resume")->excludes(every);
    app.add_flag("--no-align", no_align, "Do not rotate the vectors onto the current version's");
    for (CLI::Option* option : AddRecordFlags(app, source)) {
      if (option->get_name() != "--encoding") option->excludes(counts);
    }
    AddDryRunFlag(app, dry_run)->excludes(counts);
    AddModelFlags(app, given);
    app.add_option("--keep-field", source.kept_fields, "Fields that results show and filters test")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group("Search");
    app.add_option("--pairs", pairs, "A table of queries and the ids of the documents chosen")
        ->type_name("FILE")
        ->group("Search");
  }

  // Checks the flags against each other, and loads the space that --from names.
  StatusOr<v1::TrainingOptions> Options(std::optional<Base>& base) {
    if (paths.empty() && table.empty()) return Invalid("name a corpus, or a table with --counts");
    if (given.has_matrix() && (given.matrix() == v1::MATRIX_KIND_TABLE) == table.empty()) {
      return Invalid("--matrix table goes with --counts, and the others with a corpus");
    }
    if (!table.empty()) {
      given.set_matrix(v1::MATRIX_KIND_TABLE);
      if (!given.has_model()) given.set_model(v1::MODEL_COUNT);
      paths = {table};
    }
    source.paths.assign(paths.begin(), paths.end());
    if (!from.empty()) {
      FIRTH_ASSIGN_OR_RETURN(SpaceRef ref, SpaceRef::Parse(from));
      FIRTH_ASSIGN_OR_RETURN(ref, target.store().Resolve(ref));
      FIRTH_ASSIGN_OR_RETURN(base.emplace(ref.ToString()).space,
                             target.store().Load(ref, {.training_state = true}));
      FIRTH_RETURN_IF_ERROR(UndoAlignment(base->space));
    }
    FIRTH_ASSIGN_OR_RETURN(
        v1::TrainingOptions options,
        base ? ContinuedOptions(base->space.record.options(), given) : CompleteOptions(given));
    const bool idle_memory =
        megabytes && (IsPredictive(options) || IsForSearch(options)) && options.phrases() == 0;
    if (idle_memory || ((checkpoint_seconds || no_checkpoint) && options.has_matrix())) {
      return Invalid("{} means nothing with --model {}", idle_memory ? "--memory" : "a checkpoint",
                     NameOf(options.model()));
    }
    return options;
  }

  PublishFlags target;
  std::vector<std::string> paths;
  std::string table;
  std::string from;
  std::string pairs;
  size_t threads = 0;
  std::optional<size_t> megabytes;
  std::string scratch;
  std::optional<double> checkpoint_seconds;
  bool no_checkpoint = false;
  bool no_align = false;
  bool dry_run = false;
  RecordSource source;
  v1::TrainingOptions given;
};

}  // namespace

Status TrainCommand(CLI::App& app, Parse parse) {
  Introduce(app, "train", "Train a space on text, and publish it as a new version",
            "firth train news.txt.gz more/ --name news");
  TrainFlags flags(app);
  return parse([&]() -> Status {
    std::optional<Base> base;
    FIRTH_ASSIGN_OR_RETURN(const v1::TrainingOptions options, flags.Options(base));
    if (flags.dry_run && IsForSearch(options)) {
      Analyzer analyzer{std::string(kNoLanguage)};
      flags.source.titles = true;
      return ShowFirstDocuments(flags.source, [&](std::string_view text) {
        std::vector<std::string> tokens;
        analyzer.Split(text, [&](const SearchToken& token) { tokens.emplace_back(token.text); });
        return tokens;
      });
    }
    if (flags.dry_run) {
      Tokenizer tokenizer(options.tokenizer(), TokenizerVersionFor(base ? &base->space : nullptr));
      return ShowFirstDocuments(flags.source,
                                [&](std::string_view text) { return tokenizer.Split(text); });
    }
    FIRTH_ASSIGN_OR_RETURN(const std::unique_ptr<Ranks> ranks, JoinRanks());
    const Store store = flags.target.store();
    const bool leads = !ranks || ranks->rank() == 0;
    FIRTH_RETURN_IF_ERROR(flags.target.CheckIndexSuits(options));
    if (leads) FIRTH_RETURN_IF_ERROR(flags.target.Check());
    Checkpoints checkpoints{store.CheckpointsOf(flags.target.name()), flags.checkpoint_seconds};
    const std::optional<Replaced> replaced =
        leads ? flags.target.LoadReplaced(!flags.no_align) : std::nullopt;
    const TrainingContext training{leads ? Console() : Silence(),
                                   !flags.scratch.empty() ? fs::path(flags.scratch)
                                   : leads                ? store.root()
                                                          : fs::temp_directory_path(),
                                   flags.threads,
                                   flags.megabytes.value_or(1000) * 1'000'000,
                                   flags.no_checkpoint ? nullptr : &checkpoints,
                                   ranks.get(),
                                   replaced ? &*replaced : nullptr};
    FIRTH_ASSIGN_OR_RETURN(
        Space space, Train(flags.source, options, training, base ? &*base : nullptr, flags.pairs));
    space.record.set_source(SourceName(flags.paths));
    const Status published = leads ? flags.target.Publish(space, flags.threads) : OkStatus();
    // A version that is held back is safely stored too.
    if (leads && (published.ok() || absl::IsFailedPrecondition(published))) {
      std::error_code ignored;
      fs::remove_all(checkpoints.used, ignored);
      for (const fs::path& if_empty : {checkpoints.folder, checkpoints.folder.parent_path()})
        fs::remove(if_empty, ignored);
    }
    if (ranks) ranks->Finish();
    return published;
  });
}

}  // namespace firth::cli
