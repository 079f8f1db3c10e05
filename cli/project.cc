#include "cli/session.h"
#include "cli/svg_map.h"

namespace firth::cli {

namespace {

void AddProjectionFlags(CLI::App& app, v1::ProjectRequest& request) {
  AddField(app, request, "projection", "MDS keeps large distances and t-SNE neighbourhoods [mds]",
           "--method");
  AddField(app, request, "perplexity", "For t-SNE, about how many neighbours a word attends to");
  AddField(app, request, "metric", kMetricHelp);
}

}  // namespace

Status ProjectCommand(CLI::App& app, Parse parse) {
  Introduce(app, "project", "Print each word's place on a plane",
            "firth project news --most-frequent 500 --method tsne");
  v1::ProjectRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  WordsFlags words(app);
  AddProjectionFlags(app, request);
  Session session(app);
  return parse([&] {
    FIRTH_RETURN_IF_ERROR(words.Fill(request));
    return session.Show(&Stub::Project, request, [](const v1::ProjectResponse& response) {
      for (const v1::Point& point : response.points())
        fmt::print("{}\t{:.6f}\t{:.6f}\n", point.word(), point.x(), point.y());
    });
  });
}

Status PlotCommand(CLI::App& app, Parse parse) {
  Introduce(app, "plot", "Draw a labelled map of words as SVG, coloured by cluster",
            "firth plot news paris rome tokyo seoul nairobi accra -k 3 -o capitals.svg");
  v1::ProjectRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  WordsFlags words(app);
  AddProjectionFlags(app, request);
  v1::ClusterRequest clustering;
  AddField(app, clustering, "clusters", "How many groups to colour [from the number of words]",
           "-k,--clusters");
  std::string file = "-";
  app.add_option("-o,--output", file, "[standard output]")->type_name("FILE");
  Session session(app);
  return parse([&] {
    if (session.json) return Invalid("a plot is SVG: for JSON, use 'firth project'");
    FIRTH_RETURN_IF_ERROR(words.Fill(request));
    if (request.has_words()) *clustering.mutable_words() = request.words();
    clustering.set_most_frequent(request.most_frequent());
    FIRTH_ASSIGN_OR_RETURN(const auto map, session.Call(&Stub::Project, request));
    clustering.set_space(Pinned(map.space()));
    clustering.set_metric(request.metric());
    if (clustering.clusters() == 0)
      clustering.set_clusters(
          std::clamp<int>(std::lround(std::sqrt(map.points_size() / 2.5)), 1, 8));
    FIRTH_ASSIGN_OR_RETURN(const auto groups, session.Call(&Stub::Cluster, clustering));
    return ReplaceFile(file, DrawMap(map, groups));
  });
}

}  // namespace firth::cli
