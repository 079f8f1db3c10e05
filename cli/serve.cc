#include <csignal>
#include <iostream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "cli/command.h"
#include "cli/config_file.h"
#include "server/host/host.h"

namespace firth::cli {

namespace {

std::string VariableFor(const std::string& flag) {
  return "FIRTH_" + absl::StrReplaceAll(absl::AsciiStrToUpper(flag), {{"-", "_"}});
}

void AddServerFlags(CLI::App& app, HostOptions& options) {
  const CLI::Validator seconds = CLI::Range(0.001, 1e6).description("");
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", options.listen, "For gRPC; port 0 is any free one")
      ->type_name("HOST:PORT");
  app.add_option("--http", options.http, "For JSON calls, /v1/embeddings and the explorer page")
      ->type_name("HOST:PORT");
  app.add_option("--metrics", options.metrics, "For /metrics and /healthz")->type_name("HOST:PORT");
  app.add_option("--spaces", options.catalog.spaces, "Serve only these names")
      ->delimiter(',')
      ->default_str("");
  AddThreadsFlag(app, options.catalog.threads);
  app.add_option("--tls-cert", options.tls.certificate, "A PEM certificate chain, for TLS")
      ->type_name("FILE");
  app.add_option("--tls-key", options.tls.key, "Its private key")->type_name("FILE");
  app.add_option("--tls-client-ca", options.tls.client_ca,
                 "Require client certificates signed by this")
      ->type_name("FILE");
  app.add_option("--token-file", options.token_file,
                 "Require one of these bearer tokens, one to a line")
      ->type_name("FILE");
  app.add_flag("--insecure", options.insecure,
               "Allow listening beyond loopback without TLS and credentials")
      ->default_str("");
  app.add_option("--cors-origins", options.cors_origins,
                 "Web pages that may call --http, such as https://app.example.com")
      ->delimiter(',')
      ->default_str("");
  app.add_option("--max-connections", options.most_connections,
                 "Open connections, as far as the limit on open files allows")
      ->check(CLI::Range(1, 10'000'000).description(""));
  app.add_option("--client-timeout", options.client_timeout_seconds,
                 "Seconds for a handshake, for HTTP headers, and for each 64 KiB of a body")
      ->check(seconds);
  app.add_option_function<uint32_t>(
         "--memory",
         [&](uint32_t megabytes) { options.memory_bytes = size_t{megabytes} * 1'000'000; },
         "Megabytes for all calls' requests, work and replies [follows the container's limit]")
      ->check(CLI::Range(1, 100'000'000).description(""));
  app.add_option("--queue", options.service.queue,
                 "Calls that may wait; more get RESOURCE_EXHAUSTED")
      ->check(CLI::Range(0, 1'000'000).description(""));
  app.add_option("--precompute", options.maintenance.precompute_words,
                 "Words of each space whose neighbours are computed ahead");
  app.add_option_function<uint32_t>(
      "--neighbor-memory",
      [&](uint32_t megabytes) { options.catalog.table_bytes = size_t{megabytes} * 1'000'000; },
      "Megabytes of known neighbours for each space [an eighth of its vectors, at least 32]");
  app.add_option("--pinned-versions", options.catalog.most_pinned,
                 "Older versions that may stay loaded");
  app.add_option("--poll", options.maintenance.poll_seconds, "Seconds between looks at the store")
      ->check(seconds);
  app.add_option("--drain", options.drain_seconds, "Seconds that calls get to finish after SIGTERM")
      ->check(seconds);
  app.add_option("--connection-age", options.connection_age_seconds,
                 "Seconds after which clients are asked to reconnect")
      ->check(seconds);
  app.add_flag("--log-calls", options.service.log_calls, "Log each call's method, status and time")
      ->default_str("");
  app.add_flag("--log-queries", options.service.log_queries, "Log each call's content too")
      ->default_str("");
}

}  // namespace

Status ServeCommand(CLI::App& app, Parse parse) {
  Introduce(app, "serve", "Serve a store's spaces, and follow it as versions are published",
            "firth serve --listen 127.0.0.1:50051 --http 127.0.0.1:8080");
  const StoreFlag flag(app);
  HostOptions options{.listen = "127.0.0.1:50051"};
  AddServerFlags(app, options);
  double notice_seconds = 0;
  app.add_option("--shutdown-delay", notice_seconds,
                 "Seconds to go on serving after SIGTERM while health checks fail")
      ->check(CLI::Range(0.0, 3600.0).description(""));
  std::string config;
  app.add_option("--config", config, "A TOML file of these options")
      ->type_name("FILE")
      ->configurable(false);
  for (CLI::Option* option : app.get_options()) {
    if (option != app.get_help_ptr()) option->envname(VariableFor(option->get_lnames()[0]));
  }

  return parse([&] {
    if (!config.empty()) ApplyConfigFile(config, app);
    if (options.listen.empty()) return Invalid("--listen is empty");
    // Blocked before any thread starts, so that only sigwait receives them.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    Log log(&std::cerr);
    FIRTH_ASSIGN_OR_RETURN(const std::unique_ptr<Host> host,
                           Host::Start(flag.store(), options, log));
    int received = 0;
    sigwait(&signals, &received);
    log.Info("draining");
    host->AnnounceShutdown();
    absl::SleepFor(absl::Seconds(notice_seconds));
    return OkStatus();
  });
}

}  // namespace firth::cli
