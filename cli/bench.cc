#include "cli/load/load.h"
#include "cli/session.h"

namespace firth::cli {

namespace {

void PrintLoad(const LoadResult& result, bool json) {
  const size_t succeeded = result.latencies.size();
  std::vector<std::pair<std::string, double>> figures = {
      {"seconds", result.seconds},
      {"succeeded", succeeded},
      {"per_second", succeeded / result.seconds}};
  for (const auto& [name, share] : {std::pair{"p50_ms", 0.5},
                                    {"p90_ms", 0.9},
                                    {"p99_ms", 0.99},
                                    {"p999_ms", 0.999},
                                    {"max_ms", 1.0}}) {
    if (succeeded > 0)
      figures.emplace_back(name, 1000 * result.latencies[std::ceil(share * succeeded) - 1]);
  }
  double failed = 0;
  for (const auto& [code, count] : result.failures)
    failed += figures.emplace_back(absl::StatusCodeToString(code), count).second;
  figures.emplace_back("failed", failed);
  std::vector<std::string> lines;
  for (const auto& [name, value] : figures) {
    const double rounded = std::round(1000 * value) / 1000;
    lines.push_back(json ? fmt::format(R"("{}":{})", name, rounded)
                         : fmt::format("{}\t{}", name, rounded));
  }
  json ? fmt::print("{{{}}}\n", fmt::join(lines, ",")) : fmt::print("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

Status BenchCommand(CLI::App& app, Parse parse) {
  Introduce(app, "bench", "Load a server, and print its throughput and latency",
            "firth bench news --server localhost:50051 --call analogy --rate 500");
  WorkloadOptions workload_options;
  LoadOptions load;
  size_t connection_count = 4;
  app.add_option("SPACE", workload_options.space, kSpaceHelp)->required();
  AddChoice<CallKind>(app, "--call",
                      {{"neighbors", CallKind::kNeighbors},
                       {"analogy", CallKind::kAnalogy},
                       {"vector", CallKind::kVector},
                       {"similarity", CallKind::kSimilarity},
                       {"empty", CallKind::kEmpty}},
                      workload_options.call,
                      "vector is the neighbours of a vector; empty is a health check [neighbors]");
  app.add_flag("--zipf", workload_options.zipf, "Draw words by Zipf's law, not uniformly");
  app.add_option("-k", workload_options.k, "Neighbours for each call")->capture_default_str();
  app.add_option("--recall", workload_options.recall, "Allow approximate answers");
  app.add_option("--seed", workload_options.seed, "For the draw of words");
  const CLI::Validator sane = CLI::Range(0.001, 1e6).description("");
  CLI::Option* clients = app.add_option("--clients", load.clients, "Calls in flight, flat out")
                             ->check(sane)
                             ->capture_default_str();
  app.add_option("--rate", load.rate, "Calls a second, whether or not replies come")
      ->check(sane)
      ->excludes(clients);
  app.add_option("--seconds", load.seconds, "How long")->check(sane)->capture_default_str();
  app.add_option("--connections", connection_count, "Connections that the calls share")
      ->check(CLI::Range(1, 1000).description(""))
      ->capture_default_str();
  Session session(app);
  app.get_option("--server")->required();
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(ClientOptions options, session.RemoteOptions());
    options.attempts = 1;
    options.own_connection = true;
    std::vector<Client> connections;
    connections.reserve(connection_count);
    for (size_t i = 0; i < connection_count; ++i) connections.emplace_back(session.server, options);
    FIRTH_ASSIGN_OR_RETURN(const Client setup, session.Connect());
    FIRTH_ASSIGN_OR_RETURN(const Workload workload, PrepareWorkload(setup, workload_options));
    const LoadResult result = RunLoad(connections, workload, load);
    PrintLoad(result, session.json);
    return result.latencies.empty() ? Error(StatusCode::kUnavailable, "no call succeeded")
                                    : OkStatus();
  });
}

}  // namespace firth::cli
