#include "cli/index_flag.h"
#include "trainer/align/align.h"

namespace firth::cli {

Status IndexCommand(CLI::App& app, Parse parse) {
  Introduce(app, "index", "Publish a space again, with a stored approximate index",
            "firth index news IVF4096,PQ32");
  std::string name;
  app.add_option("NAME", name, "The space, whose new version shares the current one's files")
      ->required();
  std::string kind = kGraphKind;
  app.add_option("KIND", kind, fmt::format("{} [graph]", kIndexHelp));
  size_t threads = 0;
  AddThreadsFlag(app, threads);
  const StoreFlag flag(app);
  return parse([&] {
    const Store store = flag.store();
    FIRTH_RETURN_IF_ERROR(CheckIndex(kind));
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef named, SpaceRef::Parse(name));
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef current, store.Resolve({named.name}));
    if (named.version != 0 && named != current)
      return Invalid("only the current version, {}, can be indexed", current.ToString());
    FIRTH_RETURN_IF_ERROR(store.CheckWritable(current.name));
    FIRTH_ASSIGN_OR_RETURN(Space space, store.Load(current, {.training_state = true}));
    FIRTH_RETURN_IF_ERROR(SetIndex(kind, threads, space));
    InheritAlignment(current.version, space.record);
    // It must not hide a version that was published meanwhile.
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, store.Publish(current.name, space, current.version));
    fmt::print("{}\n", ref.ToString());
    return OkStatus();
  });
}

}  // namespace firth::cli
