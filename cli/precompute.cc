#include <absl/time/clock.h>

#include "cli/command.h"
#include "server/catalog/catalog.h"
#include "server/catalog/stored_neighbors.h"

namespace firth::cli {

Status PrecomputeCommand(CLI::App& app, Parse parse) {
  Introduce(app, "precompute", "Store every word's exact neighbours, for servers to look up",
            "firth precompute news");
  std::string name;
  app.add_option("SPACE", name, kSpaceHelp)->required();
  size_t words = kMaxWords;
  app.add_option("--words", words, "Only for the N most frequent")->type_name("N");
  CatalogOptions options{.table_bytes = SIZE_MAX};
  AddThreadsFlag(app, options.threads);
  const StoreFlag flag(app);
  return parse([&] {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(name));
    Log silence(nullptr);
    Catalog catalog(flag.store(), options, silence);
    FIRTH_ASSIGN_OR_RETURN(const Catalog::Handle snapshot, catalog.Load(ref));
    FIRTH_RETURN_IF_ERROR(flag.store().CheckWritable(ref.name));
    words = std::min(words, snapshot->words().size());
    Console().Begin("computing", words, "words");
    // It saves every few minutes, and a later run goes on from there.
    while (snapshot->table.FilledPrefix() < words) {
      const absl::Time end = absl::Now() + absl::Minutes(5);
      ComputeNeighbors(*snapshot, words, options.threads, [&](size_t done) {
        Console().Advance(done);
        return absl::Now() < end;
      });
      FIRTH_RETURN_IF_ERROR(SaveNeighbors(flag.store(), *snapshot));
    }
    fmt::print("{}\t{}\n", snapshot->ref.ToString(), snapshot->table.FilledPrefix());
    return OkStatus();
  });
}

}  // namespace firth::cli
