#pragma once

#include <string>

#include <CLI/CLI.hpp>

namespace firth::cli {

// Gives the options of `app` that are still unset their values from a TOML file, whose keys are the
// flags' names. Throws CLI::ConfigError, with the line, for anything that it does not understand.
void ApplyConfigFile(const std::string& path, CLI::App& app);

}  // namespace firth::cli
