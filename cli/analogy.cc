#include "cli/search_flags.h"

namespace firth::cli {

Status AnalogyCommand(CLI::App& app, Parse parse) {
  Introduce(app, "analogy", "A is to B as C is to what?", "firth analogy news man king woman -k 3");
  v1::AnalogyRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "a", "As in man");
  AddArgument(app, request, "b", "As in king");
  AddArgument(app, request, "c", "As in woman");
  AddField(app, request, "method", "3CosAdd or 3CosMul [add]");
  SearchFlags flags(app, request);
  Session session(app);
  return parse([&] { return flags.Show(session, &Stub::Analogy); });
}

}  // namespace firth::cli
