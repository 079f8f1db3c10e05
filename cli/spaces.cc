#include <unistd.h>

#include <algorithm>

#include <absl/time/time.h>

#include "cli/session.h"

namespace firth::cli {

namespace {

void PrintSpace(const v1::DescribeSpaceResponse& space) {
  const v1::SpaceRecord& record = space.record();
  if (space.has_error())
    return fmt::print("{}\t{}\t{}\n", space.space().name(), space.space().version(),
                      space.error().message());
  fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", space.space().name(), space.space().version(),
             record.words(), record.dimension(), ModelNameOf(record), NameOf(record.metric()),
             fmt::join(space.versions(), ","));
}

std::string Comparability(const v1::Alignment& alignment) {
  if (alignment.since() == 0) return alignment.reason().empty() ? "-" : "no: " + alignment.reason();
  return fmt::format("since @{}; cosine {:.2f} with @{}", alignment.since(), alignment.cosine(),
                     alignment.previous());
}

void PrintVersions(const v1::DescribeSpaceResponse& space) {
  for (const v1::VersionEntry& entry : space.history()) {
    const v1::SpaceRecord& record = entry.record();
    const std::string lead =
        fmt::format("{}@{}\t{}{}", space.space().name(), entry.version(), NameOf(entry.state()),
                    entry.is_protected() ? ",protected" : "");
    if (entry.has_error()) {
      fmt::print("{}\t{}\n", lead, entry.error().message());
      continue;
    }
    fmt::print(
        "{}\t{}\t{:.1f}\t{}\t{}\t{}\t{}\t{}\n", lead,
        absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(record.created().seconds()),
                         absl::UTCTimeZone()),
        entry.bytes() / 1e6, ModelNameOf(record), record.words(), record.searchable_documents(),
        record.source().empty() ? "-" : AsCell(record.source()), Comparability(record.alignment()));
  }
}

// The first table's header goes to standard error, since programs read its rows.
void PrintTables(const google::protobuf::RepeatedPtrField<v1::DescribeSpaceResponse>& spaces,
                 bool only_versions, bool versions) {
  if (spaces.empty()) return;
  if (!only_versions) {
    Console().Note("name\tversion\twords\tdimension\tmodel\tmetric\tversions");
    std::ranges::for_each(spaces, PrintSpace);
  }
  if (!versions) return;
  fmt::print("{}version\tstate\tpublished\tMB\tmodel\twords\tdocuments\tsource\tcomparable\n",
             only_versions ? "" : "\n");
  std::ranges::for_each(spaces, PrintVersions);
}

}  // namespace

Status SpacesCommand(CLI::App& app, Parse parse) {
  Introduce(app, "spaces", "List the spaces, or describe one; on a terminal, each version too",
            "firth spaces news --versions");
  v1::DescribeSpaceRequest request;
  AddArgument(app, request, "space", kSpaceHelp)->required(false);
  bool only_versions = false;
  app.add_flag("--versions", only_versions,
               "A row for each version: its state, date, size, source and comparability");
  Session session(app);
  return parse([&] {
    const bool versions = only_versions || (isatty(STDOUT_FILENO) != 0 && !session.json);
    request.set_history(versions);
    if (!request.space().empty()) {
      return session.Show(&Stub::DescribeSpace, request, [&](const auto& space) {
        PrintTables({&space, &space + 1}, only_versions, versions);
      });
    }
    v1::ListSpacesRequest all;
    all.set_history(versions);
    return session.Show(&Stub::ListSpaces, all, [&](const v1::ListSpacesResponse& response) {
      PrintTables(response.spaces(), only_versions, versions);
    });
  });
}

}  // namespace firth::cli
