#include <algorithm>
#include <ranges>

#include "cli/command.h"

namespace firth::cli {

namespace {

Status DeleteAndList(const Store& store, const std::string& name,
                     const std::vector<uint32_t>& versions, bool dry_run) {
  if (!dry_run) FIRTH_RETURN_IF_ERROR(store.Delete(name, versions));
  for (const uint32_t version : versions) fmt::print("{}@{}\n", name, version);
  return OkStatus();
}

// All but the newest `keep` versions, the protected ones and, unless none are kept, the current
// one. Staged versions take no place from those that were served, which a rollback needs.
std::vector<uint32_t> OlderThanNewest(const History& history, size_t keep) {
  std::vector<uint32_t> versions;
  size_t newer = 0;
  size_t newer_unstaged = 0;
  for (const uint32_t version : history.versions | std::views::reverse) {
    const bool staged = std::ranges::count(history.staged, version) > 0;
    const bool stays = (staged ? newer : newer_unstaged++) < keep ||
                       (keep > 0 && version == history.current) ||
                       std::ranges::count(history.protected_versions, version) > 0;
    if (!stays) versions.push_back(version);
    ++newer;
  }
  std::ranges::reverse(versions);
  return versions;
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
  Introduce(app, "prune", "Delete a space's old versions, never its current or protected ones",
            "firth prune news --keep 3 --keep-training 1");
  std::string name;
  size_t keep = SIZE_MAX;
  size_t keep_training = SIZE_MAX;
  bool checkpoints = false;
  bool dry_run = false;
  app.add_option("NAME", name, "The space")->required();
  app.add_option("--keep", keep, "How many of the newest versions stay")
      ->check(CLI::Range(1, INT_MAX).description(""));
  app.add_option(
         "--keep-training", keep_training,
         "How many of the newest keep what train --from needs; with 0, not even the current")
      ->check(CLI::Range(0, INT_MAX).description(""));
  app.add_flag("--checkpoints", checkpoints, "Delete the checkpoints of its unfinished runs");
  app.add_flag("--dry-run", dry_run, "Only print what would go");
  const StoreFlag flag(app);
  return parse([&] {
    if (keep == SIZE_MAX && keep_training == SIZE_MAX && !checkpoints)
      return Invalid("say what to prune, with --keep, --keep-training or --checkpoints");
    const Store store = flag.store();
    const StatusOr<History> history = store.HistoryOf(name);
    // A first run that was interrupted has checkpoints and no version.
    const bool unfinished =
        absl::IsNotFound(history.status()) && checkpoints && fs::exists(store.CheckpointsOf(name));
    if (!history.ok() && !unfinished) return history.status();
    if (checkpoints && !dry_run) {
      fs::remove_all(store.CheckpointsOf(name));
      std::error_code others_remain;
      fs::remove(store.CheckpointsOf(name).parent_path(), others_remain);
    }
    if (unfinished) return OkStatus();
    const std::vector<uint32_t> deleted = OlderThanNewest(*history, keep);
    FIRTH_RETURN_IF_ERROR(DeleteAndList(store, name, deleted, dry_run));
    for (const uint32_t version : OlderThanNewest(*history, keep_training)) {
      const SpaceRef ref{name, version};
      if (std::ranges::binary_search(deleted, version) || !store.HasRemovableTrainingState(ref))
        continue;
      if (!dry_run) FIRTH_RETURN_IF_ERROR(store.RemoveTrainingState(ref));
      fmt::print("{}\ttraining state\n", ref.ToString());
    }
    return OkStatus();
  });
}

}  // namespace firth::cli
