#include "cli/search_flags.h"

namespace firth::cli {

Status ExpandCommand(CLI::App& app, Parse parse) {
  Introduce(app, "expand", "Print terms to add to a search query, with their weights",
            "firth expand news 'apple pie' -k 5");
  v1::ExpandQueryRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "query", "A text");
  AddField(app, request, "k", "At most how many [20]", "-k");
  FilterFlags filter(app, *request.mutable_filter());
  AddField(app, request, "unfiltered", "Give all near words, even numbers and opposites");
  Session session(app);
  return parse([&] {
    FIRTH_RETURN_IF_ERROR(filter.Finish());
    return session.Show(&Stub::ExpandQuery, request, [](const v1::ExpandQueryResponse& response) {
      FilterFlags::MentionUnknown(response.unknown_words());
      for (const v1::Expansion& term : response.terms())
        fmt::print("{}\t{:.6f}\n", term.term(), term.weight());
    });
  });
}

}  // namespace firth::cli
