#include "lib/formats/import.h"
#include "cli/publish.h"

namespace firth::cli {

Status ImportCommand(CLI::App& app, Parse parse) {
  Introduce(app, "import", "Publish a word2vec, GloVe or fastText file as a space",
            "firth import glove.6B.300d.txt.gz --name glove");
  std::string file;
  app.add_option("FILE", file,
                 "Plain or compressed, or - for standard input; its content tells its format")
      ->required();
  ImportOptions options;
  app.add_option("--include", options.include, "The file to read, of several in an archive")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  app.add_flag("--ignore-header", options.ignore_header, "Go by the rows, if the header miscounts");
  app.add_flag("--skip-bad-rows", options.skip_bad_rows, "Leave out rows that cannot be read");
  PublishFlags target(app);
  v1::SpaceRecord record;
  AddField(app, record, "metric", "What queries use unless they name another [cosine]");
  return parse([&] {
    FIRTH_RETURN_IF_ERROR(target.Check());
    FIRTH_ASSIGN_OR_RETURN(Space space, ImportVectors(file, Console(), options));
    space.record.MergeFrom(record);
    space.record.set_source(SourceName({file}));
    if (const std::optional<Replaced> replaced = target.LoadReplaced(/*rotate=*/false))
      FIRTH_RETURN_IF_ERROR(AlignTo(*replaced, AvailableCores(), space));
    return target.Publish(space);
  });
}

}  // namespace firth::cli
