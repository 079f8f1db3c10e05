#include "cli/session.h"
#include "lib/records/lists.h"

namespace firth::cli {
namespace {

// Holds the place of a text that has no vector.
StatusOr<std::string> RowOfZeros(Session& session, const std::string& space) {
  v1::DescribeSpaceRequest request;
  request.set_space(space);
  FIRTH_ASSIGN_OR_RETURN(const auto response, session.Call(&Stub::DescribeSpace, request));
  return fmt::format("{}", fmt::join(std::vector<int>(response.record().dimension()), "\t"));
}

}  // namespace

Status EmbedCommand(CLI::App& app, Parse parse) {
  Introduce(app, "embed", "Print a vector for each text, one to a line",
            "firth embed news 'the river burst its banks'");
  v1::EmbedRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "texts", "One or more")->required(false);
  std::string file;
  app.add_option(
         "--file", file,
         "More texts, one to a line, or CSV or JSON with a field called text; - is standard input")
      ->type_name("FILE");
  Session session(app);
  return parse([&] {
    constexpr int kBatch = 500;
    Texts texts = request.texts();
    const int arguments = texts.size();
    if (!file.empty()) {
      FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadTexts(file));
      texts.Add(lines.begin(), lines.end());
    }
    std::string zeros;
    if (texts.empty()) return Invalid("give a text, or --file");
    for (int first = 0; first < texts.size(); first += kBatch) {
      request.mutable_texts()->Assign(texts.begin() + first,
                                      texts.begin() + std::min(texts.size(), first + kBatch));
      FIRTH_ASSIGN_OR_RETURN(const auto response, session.Call(&Stub::Embed, request));
      request.set_space(Pinned(response.space()));
      if (session.json) {
        Session::PrintJson(response);
        continue;
      }
      for (int row = first; const auto& result : response.results()) {
        if (++row > arguments && absl::IsNotFound(StatusOf(result.error()))) {
          if (zeros.empty()) {
            FIRTH_ASSIGN_OR_RETURN(zeros, RowOfZeros(session, request.space()));
          }
          Console().Note(fmt::format("row {} is zeros: its text has no known word", row));
          fmt::print("{}\n", zeros);
          continue;
        }
        FIRTH_RETURN_IF_ERROR(StatusOf(result.error()));
        Session::Mention(result.coverage());
        fmt::print("{}\n", fmt::join(result.vector().values(), "\t"));
      }
    }
    return OkStatus();
  });
}

}  // namespace firth::cli
