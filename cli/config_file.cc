#include "cli/config_file.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <vector>

#include <toml++/toml.h>

#include "lib/base/file.h"
#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

toml::table ParseToml(const std::string& path) {
  std::ifstream file(path);
  if (!file || fs::is_directory(path))
    throw CLI::ConfigError(MessageOf(SystemError("cannot read " + path, file ? EISDIR : errno)));
  std::ostringstream text;
  text << file.rdbuf();
  try {
    return toml::parse(text.str());
  } catch (const toml::parse_error& error) {
    throw CLI::ConfigError(
        fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

// A value as it would be typed after its flag.
std::string AsArgument(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  if (const auto* whole = value.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::to_string(real->get());
  throw CLI::ConfigError("expected a string, a number, true or false");
}

void SetOption(CLI::Option& option, const toml::node& value) {
  std::vector<std::string> arguments;
  if (const toml::array* list = value.as_array()) {
    if (option.get_items_expected_max() <= 1)
      throw CLI::ConfigError("expected one value, found a list");
    for (const toml::node& item : *list) arguments.push_back(AsArgument(item));
  } else {
    arguments.push_back(AsArgument(value));
  }
  if (option.count() > 0 || arguments.empty()) return;
  option.add_result(arguments)->run_callback();
}

}  // namespace

void ApplyConfigFile(const std::string& path, CLI::App& app) {
  std::set<const CLI::Option*> seen;
  for (const auto& [key, value] : ParseToml(path)) {
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    CLI::Option* option = app.get_option_no_throw("--" + name);
    try {
      if (option == nullptr || !option->get_configurable())
        throw CLI::ConfigError("there is no such option");
      if (!seen.insert(option).second) throw CLI::ConfigError("it is set twice");
      SetOption(*option, value);
    } catch (const CLI::Error& error) {
      throw CLI::ConfigError(fmt::format("{}:{}: {}: {}", path, key.source().begin.line,
                                         Quoted(key.str()), error.what()));
    }
  }
}

}  // namespace firth::cli
