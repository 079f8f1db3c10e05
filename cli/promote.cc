// The commands that change a version's state.
#include "cli/release.h"

namespace firth::cli {

Status PromoteCommand(CLI::App& app, Parse parse) {
  Introduce(app, "promote", "Serve a staged version", "firth promote news@4 --check ratings.tsv");
  std::string name;
  app.add_option("SPACE", name, "NAME@VERSION, or NAME for its newest staged version")->required();
  CheckFlags checks(app);
  const StoreFlag flag(app);
  return parse([&] {
    const Store store = flag.store();
    FIRTH_ASSIGN_OR_RETURN(SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(const History history, store.HistoryOf(ref.name));
    if (ref.version == 0 && (history.staged.empty() || history.staged.back() < history.current))
      return Invalid("no staged version is newer than the current one: name one, as in {}@1", name);
    if (ref.version == 0) ref.version = history.staged.back();
    FIRTH_RETURN_IF_ERROR(checks.Read());
    FIRTH_RETURN_IF_ERROR(
        At(ref.ToString() + " is not promoted", checks.Run(store, ref, history.current)));
    FIRTH_RETURN_IF_ERROR(store.Promote(ref, history.current));
    fmt::print("{}\n", ref.ToString());
    return OkStatus();
  });
}

Status RollbackCommand(CLI::App& app, Parse parse) {
  Introduce(app, "rollback", "Reject the current version, and serve the one before it again",
            "firth rollback news@2");
  std::string name;
  app.add_option("SPACE", name,
                 "NAME for the last version served and not rejected, or NAME@VERSION")
      ->required();
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef current, flag.store().RollBack(ref));
    fmt::print("{}\n", current.ToString());
    return OkStatus();
  });
}

Status ProtectCommand(CLI::App& app, Parse parse) {
  Introduce(app, "protect", "Keep a version from being pruned or deleted", "firth protect news@2");
  std::string name;
  bool off = false;
  app.add_option("SPACE", name, kSpaceHelp)->required();
  app.add_flag("--off", off, "End the protection");
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(ref, flag.store().Resolve(ref));
    FIRTH_RETURN_IF_ERROR(flag.store().Protect(ref, !off));
    fmt::print("{}\n", ref.ToString());
    return OkStatus();
  });
}

}  // namespace firth::cli
