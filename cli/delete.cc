#include "cli/command.h"

namespace firth::cli {

namespace {

Status DeleteAndList(const Store& store, const std::string& name,
                     const std::vector<uint32_t>& versions, bool dry_run) {
  if (!dry_run) FIRTH_RETURN_IF_ERROR(store.Delete(name, versions));
  for (const uint32_t version : versions) fmt::print("{}@{}\n", name, version);
  return OkStatus();
}

}  // namespace

Status DeleteCommand(CLI::App& app, Parse parse) {
  Introduce(app, "delete", "Delete a version, or a whole space", "firth delete news@1");
  std::string name;
  bool all = false;
  app.add_option("SPACE", name, "NAME@VERSION, or NAME with --all")->required();
  app.add_flag("--all", all, "Delete every version");
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(const History history, flag.store().HistoryOf(ref.name));
    if (all != (ref.version == 0))
      return Invalid("give either {0}@VERSION, or {0} --all for every version", ref.name);
    return DeleteAndList(flag.store(), ref.name, all ? history.versions : std::vector{ref.version},
                         false);
  });
}

Status PruneCommand(CLI::App& app, Parse parse) {
  Introduce(app, "prune", "Delete a space's old versions, never its current one",
            "firth prune news --keep 3");
  std::string name;
  size_t keep = 0;
  bool dry_run = false;
  app.add_option("NAME", name, "The space")->required();
  app.add_option("--keep", keep, "How many of the newest versions stay")
      ->check(CLI::Range(1, INT_MAX).description(""))
      ->required();
  bool checkpoints = false;
  app.add_flag("--checkpoints", checkpoints, "Delete the checkpoints of its unfinished runs too");
  app.add_flag("--dry-run", dry_run, "Only print what would go");
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(History history, flag.store().HistoryOf(name));
    history.versions.resize(history.versions.size() - std::min(keep, history.versions.size()));
    std::erase(history.versions, history.current);
    if (checkpoints && !dry_run) fs::remove_all(flag.store().CheckpointsOf(name));
    return DeleteAndList(flag.store(), name, history.versions, dry_run);
  });
}

}  // namespace firth::cli
