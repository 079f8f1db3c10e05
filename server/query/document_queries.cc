#include "server/query/document_queries.h"

#include <algorithm>
#include <tuple>

#include <absl/strings/match.h>

#include "lib/search/search.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

StatusOr<FilterValue> CheckedKey(const google::protobuf::Value& value, const std::string& field) {
  if (std::optional<FilterValue> key = KeyOf(value)) return *std::move(key);
  return Invalid("{} can be compared only with a number, a text or a boolean", Quoted(field));
}

StatusOr<FieldTest> TestOf(const v1::Condition& condition, size_t column) {
  FieldTest test{column};
  const std::string& field = condition.field();
  if (condition.has_equals()) {
    FIRTH_ASSIGN_OR_RETURN(test.choices.emplace_back().emplace_back(),
                           CheckedKey(condition.equals(), field));
  }
  if (condition.has_one_of()) test.choices.emplace_back();
  for (const google::protobuf::Value& value : condition.one_of().values()) {
    FIRTH_ASSIGN_OR_RETURN(test.choices.back().emplace_back(), CheckedKey(value, field));
  }
  for (const auto& [given, value, bounds, inclusive] :
       {std::tuple{condition.has_min(), &condition.min(), &test.lower, true},
        {condition.has_above(), &condition.above(), &test.lower, false},
        {condition.has_max(), &condition.max(), &test.upper, true},
        {condition.has_below(), &condition.below(), &test.upper, false}}) {
    if (!given) continue;
    FIRTH_ASSIGN_OR_RETURN(FilterValue key, CheckedKey(*value, field));
    bounds->push_back({std::move(key), inclusive});
  }
  if (!test.choices.empty() || !test.lower.empty() || !test.upper.empty()) return test;
  return Invalid("the condition on {} needs equals, one_of, min, max, above or below",
                 Quoted(field));
}

}  // namespace

Status NoSuchDocument(const Snapshot& snapshot, const std::string& id) {
  return Error(StatusCode::kNotFound, "{} has no document {}", snapshot.ref.ToString(), Quoted(id));
}

Status CheckKeepsDocuments(const Snapshot& snapshot) {
  if (snapshot.collection || snapshot.space->documents.ids.size() > 0) return OkStatus();
  return Error(StatusCode::kFailedPrecondition, "{} keeps no documents: train with --model search",
               snapshot.ref.ToString());
}

void AddCoverage(Call& call, const WordCoverage& found, v1::Coverage& coverage) {
  coverage.set_known_tokens(coverage.known_tokens() + found.known_tokens);
  for (WordId word = 0; word < found.unknown_words.size(); ++word)
    coverage.add_unknown_words()->assign(found.unknown_words[word]);
  call.usage.words += found.known_tokens + found.unknown_words.size();
  call.usage.unknown_words += found.unknown_words.size();
}

StatusOr<TextQuery> ParseText(Call& call, Analyzer& analyzer, const std::string& text,
                              const QueryOptions& options, v1::Coverage& coverage) {
  FIRTH_RETURN_IF_ERROR(limits::CheckText(text));
  TextQuery query = ParseQuery(*call.snapshot().collection, analyzer, text, options);
  AddCoverage(call, query.coverage, coverage);
  return query;
}

StatusOr<std::vector<FieldTest>> TestsOf(const Snapshot& snapshot, const Conditions& conditions) {
  const auto& kept = snapshot.collection->record().kept_fields();
  std::vector<FieldTest> tests;
  for (const v1::Condition& condition : conditions) {
    const auto field = std::ranges::find_if(kept, [&](const std::string& name) {
      return absl::EqualsIgnoreCase(name, condition.field());
    });
    if (field == kept.end()) {
      return Invalid("{} did not keep a field {}: {}", snapshot.ref.ToString(),
                     Quoted(condition.field()),
                     kept.empty() ? "train it with --keep-field"
                                  : fmt::format("it has {}", fmt::join(kept, ", ")));
    }
    FIRTH_ASSIGN_OR_RETURN(tests.emplace_back(), TestOf(condition, field - kept.begin()));
  }
  return tests;
}

void AddRankingCost(Cost& cost, size_t query_bytes, double passages, double tokens) {
  constexpr double kParseByteSeconds = 150e-9;  // Stemming, and a look into each segment.
  constexpr double kParseByteBytes = 150;       // A word of one letter becomes several strings.
  constexpr double kTokenSeconds = 20e-9;
  constexpr double kTokenBytes = 80;  // Its slot, its weight, and its place in a hash table.
  const double bytes = std::min(query_bytes, limits::kTextBytes);
  const double terms = std::min<double>(bytes / 2 + 1, TextQuery::kMostTerms);
  const double distinct = std::min<double>(tokens, cost.scorer().rows());
  cost.AddSeconds(bytes * kParseByteSeconds + tokens * kTokenSeconds);
  cost.AddOperations(distinct * terms * cost.scorer().dimension() / 32);
  cost.AddScratch(bytes * kParseByteBytes + tokens * kTokenBytes +
                  distinct * terms * sizeof(float) + (passages / 4 + terms) * cost.vector_bytes());
  cost.AddEntries(2, 3 * bytes);
}

void AddSearchCost(Cost& cost, size_t query_bytes, bool exhaustive, size_t conditions) {
  constexpr double kVectorSeconds = 30e-9;
  constexpr double kTestSeconds = 3e-9;
  constexpr double kVectorBytes = 16;  // Its number, in a list that may have doubled, and a cosine.
  const Collection& collection = *cost.snapshot().collection;
  const double compared = ComparedVectors(collection, exhaustive);
  const double ranked = std::min(kRankedCandidates, collection.passages());
  // The passages that match are longer than most, and they have joined tokens too.
  AddRankingCost(cost, query_bytes, ranked, 3 * ranked * collection.record().mean_length());
  cost.AddSeconds(compared * kVectorSeconds + kTestSeconds * conditions * collection.passages());
  cost.AddScratch(compared * kVectorBytes + 3 * sizeof(float) * BlockSums::kBlock);
  cost.AddWait();  // The first respelling of a long word lists a segment's words.
}

}  // namespace firth
