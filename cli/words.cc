#include "cli/session.h"

namespace firth::cli {

Status WordsCommand(CLI::App& app, Parse parse) {
  Introduce(app, "words", "Print the vocabulary with its counts, or complete a prefix",
            "firth words news --prefix riv -k 5");
  v1::ListWordsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddField(app, request, "prefix", "Only words that start with this");
  size_t limit = SIZE_MAX;
  app.add_option("-k", limit, "Only the first N")
      ->check(CLI::Range(1, INT_MAX).description(""))
      ->type_name("N");
  Session session(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const auto page,
                           session.Words(request.space(), limit, request.prefix()));
    if (session.json) {
      Session::PrintJson(page);
      return OkStatus();
    }
    for (const v1::WordEntry& entry : page.words())
      fmt::print("{}\t{}\n", entry.word(), entry.count());
    return OkStatus();
  });
}

}  // namespace firth::cli
