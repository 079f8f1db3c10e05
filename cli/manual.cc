#include <absl/strings/str_replace.h>

#include "cli/command.h"

namespace firth::cli {

namespace {

enum class ManualKind : uint8_t { kMan, kBash };

std::string ManPage() {
  std::string page = ".TH FIRTH 1 \"\" \"firth " FIRTH_VERSION
                     "\"\n.SH NAME\nfirth \\- train word embeddings and answer queries about them\n"
                     ".SH SYNOPSIS\n.B firth\n.I command\n.RI [ options ]\n.SH COMMANDS\n";
  for (const Command command : kCommands) {
    Inspect(command, [&](const std::string& name, const CLI::App& app) {
      const std::string help =
          absl::StrReplaceAll('\n' + app.help(), {{"\\", "\\e"}, {"-", "\\-"}, {"\n", "\n\\&"}});
      page += fmt::format(".SS {}\n.nf{}\n.fi\n", name, help);
    });
  }
  return page +
         ".SH EXIT STATUS\n0 on success, 1 on failure, and 2 for a mistake in the options.\n";
}

std::string BashCompletion() {
  std::string names;
  std::string cases;
  for (const Command command : kCommands) {
    Inspect(command, [&](const std::string& name, const CLI::App& app) {
      std::string flags;
      for (const CLI::Option* option : app.get_options()) {
        for (const std::string& flag : option->get_lnames()) {
          flags += " --" + flag;
          const std::string choices = option->get_type_name();
          if (choices.find('|') != choices.npos) {
            cases += fmt::format("    {}:--{}:*) words='{}' ;;\n", name, flag,
                                 absl::StrReplaceAll(choices, {{"|", " "}}));
          }
        }
      }
      names += ' ' + name;
      cases += fmt::format("    {}:*:-*) words='{}' ;;\n", name, flags);
    });
  }
  return fmt::format(R"(_firth_complete() {{
  local words current=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD-1]}}:$current in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _firth_complete firth
)",
                     cases, names);
}

}  // namespace

Status ManualCommand(CLI::App& app, Parse parse) {
  Introduce(app, "manual", "Print the man page, or the completion script for bash",
            "firth manual bash > ~/.local/share/bash-completion/completions/firth");
  ManualKind kind = ManualKind::kMan;
  AddChoice<ManualKind>(app, "KIND", {{"man", ManualKind::kMan}, {"bash", ManualKind::kBash}}, kind,
                        "")
      ->required();
  const StoreFlag unused(app);
  app.get_option("--store")->group("");
  return parse([&] {
    fmt::print("{}", kind == ManualKind::kMan ? ManPage() : BashCompletion());
    return OkStatus();
  });
}

}  // namespace firth::cli
