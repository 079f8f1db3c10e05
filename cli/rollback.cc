#include "cli/command.h"

namespace firth::cli {

Status RollbackCommand(CLI::App& app, Parse parse) {
  Introduce(app, "rollback", "Make another version current, until the next one is published",
            "firth rollback news@2");
  std::string name;
  app.add_option("SPACE", name, "NAME for the version before the current one, or NAME@VERSION")
      ->required();
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef current, flag.store().RollBack(ref));
    fmt::print("{}\n", current.ToString());
    return OkStatus();
  });
}

}  // namespace firth::cli
