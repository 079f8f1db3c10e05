#include "cli/session.h"

namespace firth::cli {

Status RankTextsCommand(CLI::App& app, Parse parse) {
  Introduce(app, "rank-texts", "Order texts by how well they suit a query",
            "firth rank-texts news 'heavy rain' 'a wet day' 'stock prices'");
  v1::RankTextsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "query", "A text");
  AddArgument(app, request, "candidates", "The texts to order")->required(false);
  std::string file;
  app.add_option("--file", file, "More of them, one to a line; - is standard input")
      ->type_name("FILE");
  AddField(app, request, "k", "Only the best N", "-k");
  Session session(app);
  return parse([&] {
    FIRTH_RETURN_IF_ERROR(AddLines(file, *request.mutable_candidates()));
    return session.Show(&Stub::RankTexts, request, [&](const v1::RankTextsResponse& response) {
      for (const auto& result : response.results()) {
        fmt::print("{}\t{}\n", AsCell(request.candidates(result.index())),
                   result.has_score() ? fmt::format("{:.6f}", result.score()) : "-");
      }
    });
  });
}

}  // namespace firth::cli
