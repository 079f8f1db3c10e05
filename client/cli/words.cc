#include "client/cli/session.h"

namespace firth::cli {

Status WordsCommand(CLI::App& app, Parse parse) {
  Introduce(app, "words", "Print the vocabulary with its counts, or complete a prefix", "firth words news --prefix riv -k 5");
  v1::ListWordsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddField(app, request, "prefix", "Only words that start with this");
  size_t left = SIZE_MAX;
  app.add_option("-k", left, "Only the first N")->check(CLI::Range(1, INT_MAX).description(""))->type_name("N");
  Session session(app);
  return parse([&] {
    do {
      request.set_page_size(std::min<size_t>(left, 100'000));
      FIRTH_ASSIGN_OR_RETURN(const auto page, session.Call(&Stub::ListWords, request));
      if (session.json) {
        Session::PrintJson(page);
      } else {
        for (const v1::WordEntry& entry : page.words()) fmt::print("{}\t{}\n", entry.word(), entry.count());
      }
      left -= page.words_size();
      request.set_page_token(page.next_page_token());
    } while (left > 0 && !request.page_token().empty());
    return OkStatus();
  });
}

}  // namespace firth::cli
