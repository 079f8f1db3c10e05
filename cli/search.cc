#include "cli/session.h"

namespace firth::cli {

Status SearchCommand(CLI::App& app, Parse parse) {
  Introduce(app, "search", "Print the documents of a term-document space that best suit a query",
            "firth search papers 'wing flutter' -k 5");
  v1::SearchDocumentsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  CLI::Option* text = AddArgument(app, request, "text", "The query")->required(false);
  AddField(app, request, "document", "Find documents like the one with this id instead", "--like")
      ->excludes(text);
  AddField(app, request, "k", "At most how many [10]", "-k");
  AddField(app, request, "min_score", "Only cosines from this up [above 0]");
  Session session(app);
  return parse([&] {
    return session.Show(&Stub::SearchDocuments, request,
                        [](const v1::SearchDocumentsResponse& response) {
                          for (const auto& document : response.documents())
                            fmt::print("{}\t{:.6f}\n", AsCell(document.id()), document.score());
                        });
  });
}

}  // namespace firth::cli
