#include "cli/session.h"

namespace firth::cli {

Status MatrixCommand(CLI::App& app, Parse parse) {
  Introduce(app, "matrix", "Print a table of the scores between words",
            "firth matrix news river lake road");
  v1::SimilarityMatrixRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "rows", "Words");
  AddField(app, request, "columns", "A column, if they are not the rows; may be repeated",
           "--column");
  AddField(app, request, "metric", kMetricHelp);
  Session session(app);
  return parse([&] {
    return session.Show(
        &Stub::SimilarityMatrix, request, [&](const v1::SimilarityMatrixResponse& response) {
          const auto& columns = request.columns().empty() ? request.rows() : request.columns();
          fmt::print("\t{}\n", fmt::join(columns, "\t"));
          for (auto scores = response.scores().begin(); const std::string& row : request.rows()) {
            fmt::print("{}\t{:.6f}\n", row, fmt::join(scores, scores + columns.size(), "\t"));
            scores += columns.size();
          }
        });
  });
}

}  // namespace firth::cli
