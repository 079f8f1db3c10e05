#include "cli/session.h"

namespace firth::cli {

Status TextSimilarityCommand(CLI::App& app, Parse parse) {
  Introduce(app, "text-similarity", "Print the cosine of two texts",
            "firth text-similarity news 'heavy rain' 'a wet day'");
  v1::TextSimilarityRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "a", "A text");
  AddArgument(app, request, "b", "Another");
  Session session(app);
  return parse([&] {
    return session.Show(&Stub::TextSimilarity, request,
                        [](const auto& response) { fmt::print("{:.6f}\n", response.score()); });
  });
}

}  // namespace firth::cli
