#include "cli/command.h"

#include <unistd.h>

#include <iostream>

#include <absl/strings/ascii.h>

#include "lib/base/machine.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

using google::protobuf::FieldDescriptor;

template <typename T>
T NumberFor(const std::string& flag, const std::string& text) {
  if (const std::optional<T> number = ParseNumber<T>(text)) return *number;
  const std::string wanted = std::is_integral_v<T> ? fmt::format("a whole number from 0 to {}",
                                                                 std::numeric_limits<T>::max())
                                                   : "a number";
  throw CLI::ValidationError(flag, fmt::format("expected {}, found {}", wanted, Quoted(text)));
}

void SetField(google::protobuf::Message& message, const FieldDescriptor* field,
              const std::string& flag, const std::string& text) {
  const auto* reflection = message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_UINT32:
      return reflection->SetUInt32(&message, field, NumberFor<uint32_t>(flag, text));
    case FieldDescriptor::CPPTYPE_UINT64:
      return reflection->SetUInt64(&message, field, NumberFor<uint64_t>(flag, text));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return reflection->SetDouble(&message, field, NumberFor<double>(flag, text));
    default:
      // A proto string must be UTF-8, and importing spells such a word the same way.
      field->is_repeated() ? reflection->AddString(&message, field, EscapeInvalidUtf8(text))
                           : reflection->SetString(&message, field, EscapeInvalidUtf8(text));
  }
}

}  // namespace

void Inspect(Command command,
             absl::FunctionRef<void(const std::string& name, const CLI::App&)> visit) {
  CLI::App app;
  command(app, [&](absl::FunctionRef<Status()>) {
    visit(app.get_name().substr(app.get_name().find(' ') + 1), app);
    return OkStatus();
  }).IgnoreError();
}

void Introduce(CLI::App& app, const std::string& name, const std::string& summary,
               const std::string& example) {
  app.name("firth " + name)->description(summary)->footer("Example:\n  " + example);
}

Reporter& Console() {
  static Reporter reporter(std::cerr, isatty(STDERR_FILENO) != 0);
  return reporter;
}

Reporter& Silence() {
  static std::ostream nowhere(nullptr);
  static Reporter reporter(nowhere, false);
  return reporter;
}

StoreFlag::StoreFlag(CLI::App& app) {
  app.add_option("--store", root_, "The folder of spaces")
      ->envname("FIRTH_STORE")
      ->type_name("DIR")
      ->capture_default_str();
}

void AddThreadsFlag(CLI::App& app, size_t& threads) {
  threads = AvailableCores();
  app.add_option("--threads", threads, "By default, every core that the process may use")
      ->check(CLI::Range(1, 1024).description(""));
}

CLI::Option* AddChoice(CLI::App& app, const std::string& flag,
                       const std::map<std::string, int>& names, std::function<void(int)> set,
                       const std::string& help) {
  std::string listed;
  for (const auto& [name, number] : names) listed += (listed.empty() ? "" : "|") + name;
  const auto choose = [=, set = std::move(set)](const std::string& text) {
    const auto found = names.find(Normalize(text));
    if (found == names.end())
      throw CLI::ValidationError(flag, fmt::format("expected {}, found {}", listed, Quoted(text)));
    set(found->second);
  };
  return app.add_option_function<std::string>(flag, choose, help)->type_name(listed);
}

CLI::Option* AddField(CLI::App& app, google::protobuf::Message& message, const std::string& field,
                      const std::string& help, std::string flag) {
  const FieldDescriptor* descriptor = message.GetDescriptor()->FindFieldByName(field);
  const auto* reflection = message.GetReflection();
  if (flag.empty()) flag = FlagOf(descriptor);
  if (descriptor->cpp_type() == FieldDescriptor::CPPTYPE_ENUM) {
    return AddChoice(
        app, flag, ValuesByName(descriptor->enum_type()),
        [=, &message](int number) { reflection->SetEnumValue(&message, descriptor, number); },
        help);
  }
  if (descriptor->cpp_type() == FieldDescriptor::CPPTYPE_BOOL) {
    return app.add_flag_function(
        flag, [=, &message](int64_t on) { reflection->SetBool(&message, descriptor, on > 0); },
        help);
  }
  CLI::Option* option = app.add_option(
      flag,
      [=, &message](const CLI::results_t& texts) {
        for (const std::string& text : texts) SetField(message, descriptor, flag, text);
        return true;
      },
      help);
  if (descriptor->is_repeated()) {
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  }
  const bool text = descriptor->cpp_type() == FieldDescriptor::CPPTYPE_STRING;
  return option->type_name(text                                                        ? "TEXT"
                           : descriptor->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE ? "X"
                                                                                       : "N");
}

CLI::Option* AddArgument(CLI::App& app, google::protobuf::Message& message,
                         const std::string& field, const std::string& help) {
  return AddField(app, message, field, help, absl::AsciiStrToUpper(field))->required();
}

}  // namespace firth::cli
