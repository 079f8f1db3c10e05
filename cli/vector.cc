#include "cli/session.h"

namespace firth::cli {

Status VectorCommand(CLI::App& app, Parse parse) {
  Introduce(app, "vector", "Print a word's values or, in a sparse space, its strongest contexts",
            "firth vector news river");
  v1::GetVectorsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "words", "One or more");
  const CLI::Option* contexts =
      AddField(app, request, "contexts", "How many contexts; 0 prints every value [20 if sparse]",
               "-k,--contexts");
  Session session(app);
  return parse([&] {
    v1::DescribeSpaceRequest describe;
    describe.set_space(request.space());
    FIRTH_ASSIGN_OR_RETURN(const auto space, session.Call(&Stub::DescribeSpace, describe));
    if (!*contexts && space.record().sparse()) request.set_contexts(20);
    FIRTH_ASSIGN_OR_RETURN(const auto response, session.Call(&Stub::GetVectors, request));
    for (const v1::WordVector& result : response.results()) {
      FIRTH_RETURN_IF_ERROR(StatusOf(result.error()));
      Session::Mention(result.match());
    }
    if (session.json) Session::PrintJson(response);
    for (const v1::WordVector& result : response.results()) {
      if (session.json) break;
      const std::string label = response.results_size() > 1 ? result.match().word() + '\t' : "";
      for (const auto& context : result.contexts())
        fmt::print("{}{}\t{:.6f}\n", label, context.word(), context.score());
      if (result.has_vector())
        fmt::print("{}{}\n", label, fmt::join(result.vector().values(), "\t"));
    }
    return OkStatus();
  });
}

}  // namespace firth::cli
