#include "cli/session.h"

namespace firth::cli {

Status EmbedCommand(CLI::App& app, Parse parse) {
  Introduce(app, "embed", "Print a vector for each text, one to a line",
            "firth embed news 'the river burst its banks'");
  v1::EmbedRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "texts", "One or more")->required(false);
  std::string file;
  app.add_option("--file", file, "More texts, one to a line; - is standard input")
      ->type_name("FILE");
  Session session(app);
  return parse([&] {
    constexpr int kBatch = 500;
    Texts texts = request.texts();
    FIRTH_RETURN_IF_ERROR(AddLines(file, texts));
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
      for (const auto& result : response.results()) {
        FIRTH_RETURN_IF_ERROR(StatusOf(result.error()));
        Session::Mention(result.coverage());
        fmt::print("{}\n", fmt::join(result.vector().values(), "\t"));
      }
    }
    return OkStatus();
  });
}

}  // namespace firth::cli
