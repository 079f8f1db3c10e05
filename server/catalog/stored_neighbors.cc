#include "server/catalog/stored_neighbors.h"

#include <array>

#include "lib/store/database.h"
#include "lib/store/staging.h"

namespace firth {
namespace {

constexpr std::string_view kNeighborsKind = "neighbors";

// The depth, the version's time of publication and the number of words.
using Summary = std::array<uint64_t, 3>;

Summary SummaryOf(const Snapshot& snapshot, size_t words) {
  return {NeighborTable::kDepth, static_cast<uint64_t>(snapshot.space->record.created().seconds()),
          words};
}

// Empty unless the store has lists for more than `known` words.
StatusOr<Array<WordId>> ReadLongerTable(const Store& store, const Snapshot& snapshot, size_t known,
                                        bool lazy) {
  const fs::path folder = store.DerivedFolder(snapshot.ref, kNeighborsKind);
  if (std::error_code error; !fs::exists(folder, error)) return Array<WordId>();
  FIRTH_ASSIGN_OR_RETURN(const Database database, Database::Open(folder));
  std::vector<uint64_t> summary;
  FIRTH_RETURN_IF_ERROR(database.Read("summary", summary));
  if (summary.empty() || summary.back() <= known ||
      !std::ranges::equal(summary, SummaryOf(snapshot, summary.back())))
    return Array<WordId>();
  if (database.Has("ids")) {  // Format 1.
    Buffer<WordId> ids;
    FIRTH_RETURN_IF_ERROR(database.Read("ids", ids));
    return Array(std::move(ids));
  }
  FIRTH_ASSIGN_OR_RETURN(PartMap parts, database.MapParts({.lazy = lazy}));
  return parts["neighbors"].Get<WordId>("ids");
}

}  // namespace

void ComputeNeighbors(const Snapshot& snapshot, size_t words, size_t threads,
                      const std::function<bool(size_t)>& proceed) {
  constexpr size_t kWordsPerPass = 120;
  NeighborTable& table = snapshot.table;
  words = std::min(words, table.capacity());
  RunTasks(threads, CeilDiv(words, kWordsPerPass), [&](size_t pass, size_t) {
    const size_t first = pass * kWordsPerPass;
    const size_t end = std::min(words, first + kWordsPerPass);
    std::vector<Query> queries;
    for (WordId word = first; word < end; ++word) {
      if (table.Has(word)) continue;
      const Query query = table.QueryFor(word);
      if (query.metric == v1::METRIC_COSINE && snapshot.scorer().length(word) == 0) {
        table.Remember(query, {});
      } else {
        queries.push_back(query);
      }
    }
    const std::vector<Answer> answers = snapshot.index.Search(PointersTo(queries));
    for (size_t i = 0; i < queries.size(); ++i) table.Remember(queries[i], answers[i]);
    return proceed(queries.size()) ? OkStatus() : absl::CancelledError();
  }).IgnoreError();
}

Status SaveNeighbors(const Store& store, const Snapshot& snapshot) {
  const size_t words = snapshot.table.FilledPrefix();
  if (words == 0) return OkStatus();
  const auto stored = ReadLongerTable(store, snapshot, words - 1, /*lazy=*/false);
  if (stored.ok() && !stored->empty()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(Staging staging, Staging::Create(store.root()));
  const Array<WordId> ids = snapshot.table.Prefix(words);
  const Summary summary = SummaryOf(snapshot, ids.size() / NeighborTable::kDepth);
  PartMap parts;
  parts["neighbors"].Put("ids", ids);
  FIRTH_RETURN_IF_ERROR(WriteDatabase(staging.path(), {{"summary", ViewOf(summary)}}, parts));
  FIRTH_ASSIGN_OR_RETURN(const File lock, LockFolder(store.root() / snapshot.ref.name));
  FIRTH_RETURN_IF_ERROR(store.Resolve(snapshot.ref).status());
  return staging.Replace(store.DerivedFolder(snapshot.ref, kNeighborsKind));
}

Status RestoreNeighbors(const Store& store, const Snapshot& snapshot, bool lazy) {
  const size_t known = snapshot.table.FilledPrefix();
  if (known == snapshot.table.capacity()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const Array<WordId> ids, ReadLongerTable(store, snapshot, known, lazy));
  snapshot.table.Restore(ids);
  return OkStatus();
}

}  // namespace firth
