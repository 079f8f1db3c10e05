#include "cli/record_flags.h"

namespace firth::cli {

std::vector<CLI::Option*> AddRecordFlags(CLI::App& app, RecordSource& source) {
  const auto add_globs = [&](const char* flag, std::vector<std::string>& globs, const char* help) {
    return app.add_option(flag, globs, help)->allow_extra_args(false)->type_name("GLOB");
  };
  std::vector<CLI::Option*> options = {
      AddChoice<DocumentLayout>(app, "--documents",
                                {{"auto", DocumentLayout::kAuto},
                                 {"lines", DocumentLayout::kLines},
                                 {"files", DocumentLayout::kFiles},
                                 {"csv", DocumentLayout::kCsv},
                                 {"jsonl", DocumentLayout::kJsonLines},
                                 {"json", DocumentLayout::kJson},
                                 {"html", DocumentLayout::kHtml},
                                 {"markdown", DocumentLayout::kMarkdown},
                                 {"mediawiki", DocumentLayout::kMediaWiki},
                                 {"wikiextractor", DocumentLayout::kWikiExtractor}},
                                source.layout,
                                "The format; with auto, each file's name and content decide"),
      app.add_option("--text-field", source.text_fields,
                     "The fields or columns that hold text, with commas [text]")
          ->delimiter(',')
          ->allow_extra_args(false),
      app.add_option("--id-field", source.id_field, "The field that names a document [id]"),
      app.add_option("--records-field", source.records_field,
                     "The field of a JSON object that holds the array of records"),
      add_globs("--include", source.include,
                "Read only these files of a folder or an archive; may be repeated"),
      add_globs("--exclude", source.exclude, "Leave out these files; may be repeated"),
      app.add_option("--max-bad-records", source.max_bad_records,
                     "How many may be skipped [5, or one in a hundred]")
          ->check(CLI::NonNegativeNumber.description(""))
          ->type_name("N"),
      app.add_flag("--keep-markup", source.keep_markup,
                   "Leave HTML in fields, and colour codes, in the text"),
      app.add_option("--encoding", source.encoding,
                     "Such as windows-1252, if the text is not UTF-8")};
  for (CLI::Option* option : options) option->group("Corpus");
  return options;
}

}  // namespace firth::cli
