#include "cli/session.h"

namespace firth::cli {

namespace {

void PrintSpace(const v1::DescribeSpaceResponse& space) {
  const v1::SpaceRecord& record = space.record();
  if (space.has_error())
    return fmt::print("{}\t{}\t{}\n", space.space().name(), space.space().version(),
                      space.error().message());
  fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", space.space().name(), space.space().version(),
             record.words(), record.dimension(),
             record.has_options() ? NameOf(record.options().model()) : "imported",
             NameOf(record.metric()), fmt::join(space.versions(), ","));
}

}  // namespace

Status SpacesCommand(CLI::App& app, Parse parse) {
  Introduce(app, "spaces",
            "List the spaces, or describe one\nThe columns are name, version, words, dimension, "
            "model, metric and all versions.",
            "firth spaces news@2 --json");
  v1::DescribeSpaceRequest request;
  AddArgument(app, request, "space", kSpaceHelp)->required(false);
  Session session(app);
  return parse([&] {
    if (!request.space().empty()) return session.Show(&Stub::DescribeSpace, request, PrintSpace);
    return session.Show(&Stub::ListSpaces, v1::ListSpacesRequest(),
                        [](const v1::ListSpacesResponse& response) {
                          std::ranges::for_each(response.spaces(), PrintSpace);
                        });
  });
}

}  // namespace firth::cli
