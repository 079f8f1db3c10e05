#include "trainer/search/query_log.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "lib/records/lists.h"
#include "lib/search/passages.h"

namespace firth {

StatusOr<QueryLog> QueryLog::Read(const fs::path& file) {
  QueryLog log;
  absl::flat_hash_map<std::pair<WordId, WordId>, int64_t> times;
  FIRTH_RETURN_IF_ERROR(ReadColumns(
      file, {{"query", "q", "text", "question"}, {"id", "doc_id", "docid", "document", "doc"}},
      [&](std::span<const std::string> cells, const std::string& /*place*/) {
        const Pair pair{log.queries.Add(cells[0]).first, log.ids.Add(cells[1]).first};
        log.pairs.push_back(pair);
        ++times[{pair.query, pair.id}];
        return OkStatus();
      }));
  if (log.pairs.empty()) return Invalid("{} has no pair of a query and an id", file.string());
  std::vector<std::pair<std::pair<WordId, WordId>, int64_t>> distinct(times.begin(), times.end());
  std::ranges::sort(distinct, {},
                    [](const auto& entry) { return std::pair(-entry.second, entry.first); });
  log.queries_by_id.resize(log.ids.size());
  for (const auto& [pair, count] : distinct) {
    const std::string_view query = log.queries[pair.first];
    std::string& text = log.queries_by_id[pair.second];
    if (text.size() + query.size() < kMostQueryBytes) text.append(query).append("\n");
  }
  return log;
}

std::string_view QueryLog::QueriesOf(std::string_view id) const {
  const std::optional<WordId> number = ids.Find(id);
  return number ? std::string_view(queries_by_id[*number]) : "";
}

}  // namespace firth
