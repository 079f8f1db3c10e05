#include "cli/dry_run.h"

#include <algorithm>

#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

// On one line, with nothing that a terminal would act on.
std::string Excerpt(std::string_view text) {
  constexpr size_t kShownBytes = 300;
  const std::string_view shown = Utf8Prefix(text, kShownBytes);
  std::string excerpt = EscapeInvalidUtf8(shown);
  std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
  return shown.size() < text.size() ? excerpt + "..." : excerpt;
}

}  // namespace

CLI::Option* AddDryRunFlag(CLI::App& app, bool& dry_run) {
  const auto set = [&] {
    dry_run = true;
    if (CLI::Option* name = app.get_option_no_throw("--name")) name->required(false);
  };
  return app.add_flag_callback("--dry-run", set, "Only show the first documents and their tokens")
      ->group("Corpus");
}

Status ShowFirstDocuments(const RecordSource& source, SplitText split) {
  constexpr size_t kShown = 5;
  constexpr size_t kChecked = 1000;
  std::string shown;
  size_t seen = 0;
  FIRTH_RETURN_IF_ERROR(ReadFirstRecords(source, kChecked, Console(), [&](const Record& record) {
    if (++seen > kShown) return OkStatus();
    shown += fmt::format("{}id      {}\n", seen > 1 ? "\n" : "", Excerpt(record.Id()));
    std::string tokens;
    for (const std::string_view text : record.texts) {
      if (!text.empty()) shown += fmt::format("text    {}\n", Excerpt(text));
      for (const std::string& token : split(text)) tokens += token + ' ';
    }
    shown += fmt::format("tokens  {}\n", Excerpt(Trim(tokens)));
    return OkStatus();
  }));
  if (seen == 0) return Invalid("the input has no documents");
  fmt::print("{}", shown);
  return OkStatus();
}

}  // namespace firth::cli
