#include "trainer/search/update.h"

#include <algorithm>
#include <ranges>

#include "cli/command.h"
#include "cli/record_flags.h"
#include "cli/release.h"
#include "lib/records/lists.h"
#include "trainer/align/align.h"
#include "trainer/search/read_documents.h"

namespace firth::cli {
namespace {

struct Changes {
  DocumentTable documents;
  std::vector<std::string> deleted_ids;
  uint64_t most_result_bytes = 0;
  std::string source;
};

// The space's own fields, unless the flags name others.
StatusOr<Changes> ReadChanges(RecordSource source, const std::string& deletions,
                              v1::SearchRecord search) {
  Changes changes;
  if (!deletions.empty()) {
    FIRTH_ASSIGN_OR_RETURN(changes.deleted_ids, ReadList(deletions, {"id", search.id_field()}));
  }
  if (source.paths.empty()) return changes;
  source.fields_may_be_absent = source.text_fields.empty();
  if (source.text_fields.empty())
    source.text_fields.assign(search.text_fields().begin(), search.text_fields().end());
  if (source.id_field.empty()) source.id_field = search.id_field();
  source.kept_fields.assign(search.kept_fields().begin(), search.kept_fields().end());
  DocumentTable::Builder documents;
  FIRTH_ASSIGN_OR_RETURN(
      const DocumentCounts counts,
      ReadDocuments(source, [](std::string_view) { return ""; }, Console(), documents, search));
  // FILE:LINE would replace whatever an earlier file of that name had on that line.
  if (!counts.first_unnamed.empty())
    return Invalid("{}: an update needs each document's id; name its field with --id-field",
                   counts.first_unnamed);
  if (!counts.first_blank.empty()) {
    return Invalid("{}: the record has no text in {}, and an update replaces a whole document",
                   counts.first_blank,
                   source.text_fields.empty()
                       ? "title or text"
                       : fmt::to_string(fmt::join(source.text_fields, " or ")));
  }
  changes.documents = std::move(documents).Finish();
  changes.most_result_bytes = search.most_result_bytes();
  return changes;
}

// ABORTED if another version became current meanwhile.
Status Apply(const Store& store, const std::string& name, const Changes& changes,
             const ReleaseFlags& release, size_t threads) {
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, store.Resolve({name}));
  FIRTH_ASSIGN_OR_RETURN(Space space, store.Load(ref, {.lazy = true}));
  v1::SearchRecord& search = *space.record.mutable_search();
  search.set_most_result_bytes(std::max(search.most_result_bytes(), changes.most_result_bytes));
  FIRTH_ASSIGN_OR_RETURN(const UpdateCounts counts,
                         UpdateDocuments(changes.documents, changes.deleted_ids, threads, space));
  InheritAlignment(ref.version, space.record);
  space.record.set_source("an update from " + changes.source);
  if (counts.changed()) {
    FIRTH_RETURN_IF_ERROR(release.Release(store, name, space, ref.version));
  } else {
    fmt::print("{}\n", ref.ToString());
  }
  Console().Note(fmt::format(
      "{} added, {} replaced, {} unchanged and {} deleted{}; the space has {} documents",
      counts.added, counts.replaced, counts.unchanged, counts.deleted,
      counts.unknown > 0 ? fmt::format(" ({} ids to delete were not found)", counts.unknown) : "",
      space.record.searchable_documents()));
  return OkStatus();
}

// Deletes the latest update that has `keep` newer versions, and any unbroken run of them before it.
Status DropOldUpdates(const Store& store, const std::string& name, size_t keep) {
  FIRTH_ASSIGN_OR_RETURN(const History history, store.HistoryOf(name));
  std::vector<uint32_t> old;
  for (const uint32_t version : history.versions | std::views::reverse | std::views::drop(keep)) {
    const StatusOr<v1::SpaceRecord> record = store.Describe({name, version});
    if (!record.ok() || record->search().updates() == 0) break;
    if (version != history.current && std::ranges::count(history.protected_versions, version) == 0)
      old.push_back(version);
  }
  const Status status = old.empty() ? OkStatus() : store.Delete(name, old);
  return absl::IsNotFound(status) ? OkStatus() : status;  // Another update got there first.
}

}  // namespace

Status UpdateCommand(CLI::App& app, Parse parse) {
  Introduce(app, "update", "Add, replace or delete a search space's documents by id",
            "firth update shop changed.jsonl --delete withdrawn.txt");
  std::string name;
  std::vector<std::string> paths;
  std::string deletions;
  size_t keep = 100;
  size_t threads = 0;
  RecordSource source;
  app.add_option("NAME", name, "A space that was trained with --model search")->required();
  app.add_option("DOCUMENTS", paths, "Files, folders or - for standard input");
  app.add_option("--delete", deletions, "A file of ids, one to a line")->type_name("FILE");
  app.add_option("--keep", keep, "Delete updates once they have this many newer versions [100]")
      ->check(CLI::Range(1, INT_MAX).description(""));
  ReleaseFlags release(app);
  AddRecordFlags(app, source);
  AddThreadsFlag(app, threads);
  const StoreFlag flag(app);
  return parse([&]() -> Status {
    if (paths.empty() && deletions.empty()) return Invalid("name some documents, or --delete ids");
    const Store store = flag.store();
    FIRTH_ASSIGN_OR_RETURN(const v1::SpaceRecord record, store.Describe({name}));
    if (!record.has_search()) {
      return Error(StatusCode::kFailedPrecondition,
                   "only a space that was trained with --model search can be updated");
    }
    source.paths.assign(paths.begin(), paths.end());
    FIRTH_RETURN_IF_ERROR(release.Read());
    FIRTH_ASSIGN_OR_RETURN(Changes changes, ReadChanges(source, deletions, record.search()));
    changes.source = SourceName(paths.empty() ? std::vector{deletions} : paths);
    Status applied = absl::AbortedError("");
    while (absl::IsAborted(applied)) applied = Apply(store, name, changes, release, threads);
    FIRTH_RETURN_IF_ERROR(applied);
    return DropOldUpdates(store, name, keep);
  });
}

}  // namespace firth::cli
