#include "cli/command.h"
#include "server/catalog/stored_neighbors.h"

namespace firth::cli {

namespace {

Status VerifyVersion(const Store& store, const SpaceRef& ref) {
  FIRTH_RETURN_IF_ERROR(store.Verify(ref));
  FIRTH_ASSIGN_OR_RETURN(Space space, store.Load(ref));
  return RestoreNeighbors(store, Snapshot(ref, std::move(space), SIZE_MAX, 1));
}

}  // namespace

Status VerifyCommand(CLI::App& app, Parse parse) {
  Introduce(app, "verify", "Read every stored byte and check it against its checksum",
            "firth verify news");
  std::vector<std::string> names;
  app.add_option("SPACES", names, "NAME for all its versions, or NAME@VERSION [the whole store]");
  const StoreFlag flag(app);
  return parse([&] {
    const Store store = flag.store();
    if (names.empty()) {
      FIRTH_ASSIGN_OR_RETURN(names, store.Names());
    }
    size_t failures = 0;
    const auto report = [&](const SpaceRef& ref, const Status& status) {
      fmt::print("{}\t{}\n", ref.ToString(), status.ok() ? "ok" : MessageOf(status));
      failures += !status.ok();
    };
    for (const std::string& name : names) {
      FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
      const StatusOr<History> history = store.HistoryOf(ref.name);
      if (!history.ok()) {
        report(ref, history.status());
        continue;
      }
      for (const uint32_t version :
           ref.version == 0 ? history->versions : std::vector{ref.version}) {
        report({ref.name, version}, VerifyVersion(store, {ref.name, version}));
      }
    }
    return failures == 0
               ? OkStatus()
               : Error(StatusCode::kDataLoss, "versions that failed the check: {}", failures);
  });
}

}  // namespace firth::cli
