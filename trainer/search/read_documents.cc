#include "trainer/search/read_documents.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/match.h>
#include <google/protobuf/struct.pb.h>

#include "lib/search/passages.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kMostFieldBytes = 1'000'000;
constexpr size_t kMostIdBytes = 4000;

void SetScalar(const Scalar& scalar, google::protobuf::Value& value) {
  constexpr double kExactIntegers = 1e15;  // A longer number is a code, and keeps its digits.
  if (scalar.type == Scalar::Type::kBoolean) {
    value.set_bool_value(scalar.number != 0);
  } else if (scalar.type == Scalar::Type::kNumber && std::abs(scalar.number) < kExactIntegers) {
    value.set_number_value(scalar.number);
  } else {
    value.set_string_value(scalar.text);
  }
}

google::protobuf::Struct KeptFields(const RecordSource& source, const Record& record) {
  google::protobuf::Struct kept;
  for (size_t i = 0; i < source.kept_fields.size(); ++i) {
    const FieldValue& field = record.kept[i];
    if (field.absent()) continue;
    google::protobuf::Value& value = (*kept.mutable_fields())[source.kept_fields[i]];
    if (field.is_list) value.mutable_list_value();
    for (const Scalar& item : field.items)
      SetScalar(item, field.is_list ? *value.mutable_list_value()->add_values() : value);
  }
  return kept;
}

size_t TitleField(const std::vector<std::string>& fields) {
  const auto named = std::ranges::find_if(
      fields, [](const std::string& field) { return absl::EqualsIgnoreCase(field, "title"); });
  return named == fields.end() ? 0 : named - fields.begin();
}

}  // namespace

StatusOr<DocumentCounts> ReadDocuments(RecordSource source, const QueriesOf& queries,
                                       Reporter& reporter, DocumentTable::Builder& documents,
                                       v1::SearchRecord& search) {
  source.titles = true;
  const size_t title_field = TitleField(source.text_fields);
  DocumentCounts counts;
  std::string first_repeat;
  std::string body;
  FIRTH_RETURN_IF_ERROR(ReadRecords(source, reporter, [&](const Record& record) {
    const bool titled =
        record.texts.size() > 1 && record.texts[title_field].size() <= kMostTitleBytes;
    body.clear();
    for (size_t i = 0; i < record.texts.size(); ++i) {
      if (record.texts[i].empty() || (titled && i == title_field)) continue;
      body.append(body.empty() ? "" : "\n").append(record.texts[i]);
    }
    const std::string id = record.Id();
    const google::protobuf::Struct kept = KeptFields(source, record);
    const std::string fields = kept.SerializeAsString();
    if (id.size() > kMostIdBytes || body.size() > kMostBodyBytes || fields.size() > kMostFieldBytes)
      return Invalid("{}: a document may have {} bytes of id, {} of text and {} of kept fields",
                     record.Place(), kMostIdBytes, kMostBodyBytes, kMostFieldBytes);
    search.set_most_result_bytes(
        std::max<uint64_t>(search.most_result_bytes(), id.size() + kept.SpaceUsedLong()));
    ++counts.records;
    if (counts.first_blank.empty() && std::ranges::all_of(record.texts, &std::string_view::empty))
      counts.first_blank = record.Place();
    if (record.own_id.empty() && record.line > 0 && counts.first_unnamed.empty())
      counts.first_unnamed = record.Place();
    if (!documents.Add({id, titled ? record.texts[title_field] : "", body, queries(id), fields}) &&
        counts.repeated++ == 0)
      first_repeat = fmt::format("{}: the id {} was used before", record.Place(), Quoted(id));
    return OkStatus();
  }));
  if (counts.repeated > 0) {
    reporter.Note(fmt::format("{}; {} records took the place of an earlier one with their id",
                              first_repeat, counts.repeated));
  }
  return counts;
}

}  // namespace firth
