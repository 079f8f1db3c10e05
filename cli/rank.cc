#include "cli/session.h"

namespace firth::cli {

Status RankCommand(CLI::App& app, Parse parse) {
  Introduce(app, "rank", "Print the place of B among the neighbours of A",
            "firth rank news river lake");
  v1::RankRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "a", "The word whose neighbours are ranked");
  AddArgument(app, request, "b", "The word to find");
  AddField(app, request, "metric", kMetricHelp);
  Session session(app);
  return parse([&] {
    return session.Show(&Stub::Rank, request, [](const v1::RankResponse& response) {
      fmt::print("{}\n", response.rank());
    });
  });
}

}  // namespace firth::cli
