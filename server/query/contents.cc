// The calls that show what the store and a space hold.
#include <algorithm>

#include "lib/text/utf8.h"
#include "server/query/handlers.h"
#include "server/query/limits.h"
#include "server/query/page.h"
#include "server/query/words.h"

namespace firth {
namespace {

v1::VersionState StateOf(const History& history, uint32_t version) {
  if (version == history.current) return v1::VERSION_STATE_CURRENT;
  if (std::ranges::count(history.served, version) > 0) return v1::VERSION_STATE_SERVED;
  return std::ranges::count(history.staged, version) > 0 ? v1::VERSION_STATE_STAGED
                                                         : v1::VERSION_STATE_REJECTED;
}

void AddEntry(Catalog& catalog, const SpaceRef& ref, const History& history,
              v1::VersionEntry& entry) {
  entry.set_version(ref.version);
  entry.set_state(StateOf(history, ref.version));
  entry.set_is_protected(std::ranges::count(history.protected_versions, ref.version) > 0);
  entry.set_bytes(catalog.store().DiskBytes(ref));
  const StatusOr<v1::SpaceRecord> record = catalog.store().Describe(ref);
  if (!record.ok())
    return SetError(catalog.ForCallers(ref, record.status()), *entry.mutable_error());
  *entry.mutable_record() = *record;
}

// Loads nothing. A loaded version is the one that answers calls, even if the store has moved on.
Status DescribeVersion(Call& call, SpaceRef ref, bool every_version,
                       v1::DescribeSpaceResponse& response) {
  Catalog& catalog = call.catalog();
  const Catalog::Handle loaded = catalog.Find(ref);
  const History history = catalog.store().HistoryOf(ref.name).value_or(History());
  // A space that has only staged versions is described by the newest.
  if (!loaded && ref.version == 0 && history.current == 0 && !history.staged.empty())
    ref.version = history.staged.back();
  FIRTH_ASSIGN_OR_RETURN(ref, loaded ? loaded->ref : catalog.Resolve(ref));
  SetVersion(ref, *response.mutable_space());
  response.mutable_versions()->Assign(history.versions.begin(), history.versions.end());
  response.set_predecessor(history.Predecessor(ref.version));
  for (size_t i = 0; every_version && i < history.versions.size(); ++i) {
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    AddEntry(catalog, {ref.name, history.versions[i]}, history, *response.add_history());
  }
  const StatusOr<v1::SpaceRecord> record =
      loaded ? loaded->space->record : catalog.store().Describe(ref);
  if (record.ok()) *response.mutable_record() = *record;
  return catalog.ForCallers(ref, record.status());
}

void AddDescribing(Cost& cost, bool every_version) {
  cost.AddWait();
  // The versions are not known yet, so this allows for some hundreds, each opened for its record.
  constexpr double kVersions = 300;
  constexpr double kOpenSeconds = 2e-3;
  constexpr double kRecordBytes = 4000;
  if (!every_version) return;
  cost.AddSeconds(kVersions * kOpenSeconds);
  cost.AddEntries(kVersions, kVersions * kRecordBytes);
}

std::vector<Hit> StrongestContexts(std::span<const float> values, size_t count) {
  std::vector<Hit> cells;
  for (WordId column = 0; column < values.size(); ++column) {
    if (values[column] != 0) cells.push_back({column, values[column]});
  }
  count = std::min(count, cells.size());
  std::ranges::partial_sort(cells, cells.begin() + count, {},
                            [](const Hit& hit) { return std::pair(-hit.score, hit.row); });
  cells.resize(count);
  return cells;
}

}  // namespace

Status Estimate(Cost& cost, const v1::ListSpacesRequest& request) {
  AddDescribing(cost, request.history());
  return OkStatus();
}

Status Respond(Call& call, const v1::ListSpacesRequest& request, v1::ListSpacesResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> names, call.catalog().Names());
  for (const std::string& name : names) {
    v1::DescribeSpaceResponse& space = *response.add_spaces();
    space.mutable_space()->set_name(name);
    if (const Status status = DescribeVersion(call, {name}, request.history(), space); !status.ok())
      SetError(status, *space.mutable_error());
  }
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::DescribeSpaceRequest& request) {
  AddDescribing(cost, request.history());
  return OkStatus();
}

Status Respond(Call& call, const v1::DescribeSpaceRequest& request,
               v1::DescribeSpaceResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, SpaceRef::Parse(request.space()));
  return DescribeVersion(call, ref, request.history(), response);
}

Status Estimate(Cost& cost, const v1::ListWordsRequest& request) {
  FIRTH_ASSIGN_OR_RETURN(const Page page, PageOf(request));
  FIRTH_RETURN_IF_ERROR(
      limits::Check("the bytes of a prefix", request.prefix().size(), limits::kWordBytes));
  const size_t words = cost.snapshot().words().size();
  cost.AddEntries(std::min(page.size, words));
  constexpr double kComparisonSeconds = 5e-9;
  if (!request.prefix().empty()) cost.AddSeconds(kComparisonSeconds * words);
  return OkStatus();
}

Status Respond(Call& call, const v1::ListWordsRequest& request, v1::ListWordsResponse& response) {
  FIRTH_ASSIGN_OR_RETURN(const Page page, PageOf(request));
  const Vocabulary& vocabulary = call.snapshot().space->vocabulary;
  const std::string normalized = Respelled(call.snapshot(), request.prefix());
  for (size_t next = page.first; next < vocabulary.size(); ++next) {
    const std::string_view word = vocabulary.words[next];
    if (!word.starts_with(request.prefix()) && !word.starts_with(normalized)) continue;
    if (static_cast<size_t>(response.words_size()) == page.size) {
      response.set_next_page_token(PageToken(response.space().version(), next));
      break;
    }
    v1::WordEntry& entry = *response.add_words();
    entry.mutable_word()->assign(word);
    entry.set_count(vocabulary.counts[next]);
    entry.set_index(next);
  }
  return OkStatus();
}

Status Estimate(Cost& cost, const v1::GetVectorsRequest& request) {
  const size_t words = request.words_size();
  FIRTH_RETURN_IF_ERROR(limits::Check("the words of a batch", words, limits::kBatchItems));
  const size_t dimension = cost.scorer().dimension();
  if (request.contexts() == 0) {
    FIRTH_RETURN_IF_ERROR(
        limits::Check("the values of a reply", words * dimension, limits::kValues));
    cost.AddValues(words * dimension);
  } else if (cost.snapshot().space->contexts.size() == dimension) {
    const size_t contexts = words * std::min<size_t>(request.contexts(), dimension);
    FIRTH_RETURN_IF_ERROR(limits::Check("the contexts of a reply", contexts, limits::kResults));
    cost.AddEntries(contexts);
    cost.AddOperations(4.0 * words * dimension);
    cost.AddScratch(2.0 * sizeof(Hit) * dimension);
  } else {
    return Invalid("the dimensions of {} have no names", cost.snapshot().ref.ToString());
  }
  cost.AddEntries(words);
  for (const std::string& word : request.words()) cost.AddWord(word);
  return OkStatus();
}

Status Respond(Call& call, const v1::GetVectorsRequest& request, v1::GetVectorsResponse& response) {
  const Space& space = *call.snapshot().space;
  for (const std::string& word : request.words()) {
    v1::WordVector& result = *response.add_results();
    const StatusOr<Term> term = ResolveWord(call, word, v1::METRIC_DOT, *result.mutable_match());
    FIRTH_RETURN_IF_ERROR(call.CheckWanted());
    if (!term.ok()) {
      SetError(term.status(), *result.mutable_error());
      continue;
    }
    if (const std::optional<WordId> row = term->row)
      result.set_count(space.vocabulary.counts[*row]);
    const std::vector<float> values = call.scorer().VectorOf(*term).values;
    if (request.contexts() > 0) {
      AddScoredWords(space.contexts, StrongestContexts(values, request.contexts()),
                     *result.mutable_contexts());
    } else {
      result.mutable_vector()->mutable_values()->Assign(values.begin(), values.end());
    }
  }
  return OkStatus();
}

}  // namespace firth
