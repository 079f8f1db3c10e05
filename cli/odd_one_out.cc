#include "cli/session.h"

namespace firth::cli {

Status OddOneOutCommand(CLI::App& app, Parse parse) {
  Introduce(app, "odd-one-out", "Print the word that fits the others least",
            "firth odd-one-out news owl fox car");
  v1::OddOneOutRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "words", "The set");
  AddField(app, request, "metric", kMetricHelp);
  Session session(app);
  return parse([&] {
    return session.Show(&Stub::OddOneOut, request, [](const v1::OddOneOutResponse& response) {
      fmt::print("{}\n", response.word());
    });
  });
}

}  // namespace firth::cli
