#include <csignal>
#include <cstdio>
#include <iostream>

#include <absl/synchronization/mutex.h>

#include "cli/command.h"
#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kMisuse = 2;

std::string Usage() {
  std::string usage =
      "firth trains word embeddings and answers queries about them.\n\nUsage: firth COMMAND "
      "[OPTIONS]\n\n";
  for (const Command command : kCommands) {
    Inspect(command, [&](const std::string& name, const CLI::App& app) {
      usage += fmt::format("  {:<17}{}\n", name,
                           app.get_description().substr(0, app.get_description().find('\n')));
    });
  }
  return usage +
         "\nEach command has a --help. Example:\n  firth train corpus.txt --name news && firth "
         "neighbors news river\n";
}

int Run(Command command, std::vector<std::string> arguments) {
  CLI::App app;
  try {
    const Status status = command(app, [&](absl::FunctionRef<Status()> work) {
      for (std::string& argument : arguments) {
        // The word2vec tool's long flags have one dash.
        if (command == Word2VecCommand && argument.starts_with('-') &&
            app.get_option_no_throw('-' + argument))
          argument.insert(argument.begin(), '-');
      }
      std::ranges::reverse(arguments);  // As CLI11 takes them.
      app.parse(arguments);
      return work();
    });
    if (status.ok() && std::fflush(stdout) == 0) return 0;
    Console().Note("firth: " +
                   MessageOf(status.ok() ? SystemError("cannot write the results") : status));
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return 0;
  } catch (const CLI::ParseError& error) {
    Console().Note(fmt::format("firth: {}\nSee '{} --help'.", error.what(), app.get_name()));
    return kMisuse;
  }
  return kFailure;
}

int Main(std::vector<std::string> arguments) {
  // --store may come before the command, as in an alias.
  size_t at = 0;
  while (at < arguments.size() && arguments[at].starts_with("--store"))
    at += arguments[at] == "--store" ? 2 : 1;
  const std::string wanted = at < arguments.size() ? arguments[at] : "";
  if (wanted == "--version") return std::puts("firth " FIRTH_VERSION) < 0;
  if (wanted == "--help" || wanted == "-h" || wanted == "help")
    return std::fputs(Usage().c_str(), stdout) < 0;
  for (const Command command : kCommands) {
    bool chosen = false;
    Inspect(command, [&](const std::string& name, const CLI::App&) { chosen = name == wanted; });
    if (!chosen) continue;
    arguments.erase(arguments.begin() + at);
    return Run(command, std::move(arguments));
  }
  Console().Note(wanted.empty() ? Usage()
                                : fmt::format("firth: there is no command {}\nSee 'firth --help'.",
                                              Quoted(wanted)));
  return kMisuse;
}

}  // namespace
}  // namespace firth::cli

int main(int argc, char** argv) {
  // Debian's Abseil keeps this debugging aid on, and it takes one global lock for each of gRPC's.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit is then an error like a full disk.
  // gRPC's own log would break into ours, and only repeats errors that we report.
  setenv("GRPC_VERBOSITY", "NONE", 0);
  try {
    return firth::cli::Main({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    std::fputs("firth: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "firth: %s\n", error.what());
  }
  return firth::cli::kFailure;
}
