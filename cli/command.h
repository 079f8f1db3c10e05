// What the commands share: their table, and flags that several of them take.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <CLI/CLI.hpp>

#include "lib/base/reporter.h"
#include "lib/space/names.h"
#include "lib/store/store.h"

// Applies X to the name of each command, in the order of the help.
#define FIRTH_FOR_EACH_COMMAND(X) \
  X(Train)                        \
  X(Import)                       \
  X(Update)                       \
  X(Export)                       \
  X(Spaces)                       \
  X(Serve)                        \
  X(Similarity)                   \
  X(Neighbors)                    \
  X(Analogy)                      \
  X(Vector)                       \
  X(Words)                        \
  X(Rank)                         \
  X(OddOneOut)                    \
  X(Matrix)                       \
  X(Cluster)                      \
  X(Project)                      \
  X(Plot)                         \
  X(Embed)                        \
  X(TextSimilarity)               \
  X(RankTexts)                    \
  X(Expand)                       \
  X(Synonyms)                     \
  X(Search)                       \
  X(Eval)                         \
  X(Diff)                         \
  X(Precompute)                   \
  X(Index)                        \
  X(Promote)                      \
  X(Protect)                      \
  X(Rollback)                     \
  X(Delete)                       \
  X(Prune)                        \
  X(Verify)                       \
  X(Health)                       \
  X(Bench)                        \
  X(Word2Vec)                     \
  X(Manual)

namespace firth::cli {

// A command names itself and declares its flags on `app`, and then returns parse(its work): the
// flags are its local variables, which stay alive while the work runs.
using Parse = absl::FunctionRef<Status(absl::FunctionRef<Status()>)>;

#define FIRTH_DECLARE_COMMAND(Name) Status Name##Command(CLI::App& app, Parse parse);
FIRTH_FOR_EACH_COMMAND(FIRTH_DECLARE_COMMAND)
#undef FIRTH_DECLARE_COMMAND

using Command = Status (*)(CLI::App&, Parse);
#define FIRTH_LIST_COMMAND(Name) Name##Command,
constexpr std::array kCommands = {FIRTH_FOR_EACH_COMMAND(FIRTH_LIST_COMMAND)};
#undef FIRTH_LIST_COMMAND

// Shows `visit` the command's name and flags without running it.
void Inspect(Command command,
             absl::FunctionRef<void(const std::string& name, const CLI::App&)> visit);

void Introduce(CLI::App& app, const std::string& name, const std::string& summary,
               const std::string& example);

// Messages and progress, on standard error.
Reporter& Console();
Reporter& Silence();

class StoreFlag {
 public:
  explicit StoreFlag(CLI::App& app);
  StoreFlag(const StoreFlag&) = delete;

  Store store() const { return Store(root_); }

 private:
  std::string root_ = "firth-store";
};

void AddThreadsFlag(CLI::App& app, size_t& threads);

// An option whose value is one of `names`, in any letter case.
CLI::Option* AddChoice(CLI::App& app, const std::string& flag,
                       const std::map<std::string, int>& names, std::function<void(int)> set,
                       const std::string& help);

template <typename Enum>
CLI::Option* AddChoice(CLI::App& app, const std::string& flag,
                       const std::map<std::string, Enum>& names, Enum& value,
                       const std::string& help) {
  std::map<std::string, int> numbers;
  for (const auto& [name, choice] : names) numbers[name] = static_cast<int>(choice);
  return AddChoice(
      app, flag, numbers, [&value](int number) { value = static_cast<Enum>(number); }, help);
}

// An option or an argument that sets a field of `message`. Unless `flag` says otherwise, the field
// min_count is --min-count.
CLI::Option* AddField(CLI::App& app, google::protobuf::Message& message, const std::string& field,
                      const std::string& help, std::string flag = "");

// A required argument, such as SPACE for the field `space`.
CLI::Option* AddArgument(CLI::App& app, google::protobuf::Message& message,
                         const std::string& field, const std::string& help);

constexpr const char* kSpaceHelp = "NAME, or NAME@VERSION";
constexpr const char* kMetricHelp = "In place of the space's own";

}  // namespace firth::cli
