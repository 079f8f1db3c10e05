#include "cli/session.h"

namespace firth::cli {

Status ClusterCommand(CLI::App& app, Parse parse) {
  Introduce(app, "cluster", "Group words by k-means, and print each with its group's number",
            "firth cluster news paris rome tokyo seoul -k 2");
  v1::ClusterRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  WordsFlags words(app);
  AddField(app, request, "clusters", "How many groups", "-k,--clusters")->required();
  AddField(app, request, "seed", "The same seed gives the same groups");
  AddField(app, request, "metric", kMetricHelp);
  Session session(app);
  return parse([&] {
    FIRTH_RETURN_IF_ERROR(words.Fill(request));
    return session.Show(&Stub::Cluster, request, [](const v1::ClusterResponse& response) {
      for (int i = 0; i < response.words_size(); ++i)
        fmt::print("{}\t{}\n", response.words(i), response.clusters(i));
    });
  });
}

}  // namespace firth::cli
