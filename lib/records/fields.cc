#include "lib/records/fields.h"

#include <algorithm>

#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {

std::string FieldKey(std::string_view name) { return std::string(Trim(Normalize(name))); }

Fields::Fields(const RecordSource& source)
    : keys_(source.text_fields),
      named_texts_(!source.text_fields.empty()),
      named_id_(!source.id_field.empty()),
      title_of_pages_only_(!named_texts_ && !source.titles) {
  if (!named_texts_) keys_ = {"title", "text"};
  texts_ = keys_.size();
  keys_.push_back(named_id_ ? source.id_field : "id");
  keys_.emplace_back(named_id_ ? "" : "_id");
  keys_.insert(keys_.end(), source.kept_fields.begin(), source.kept_fields.end());
  for (std::string& key : keys_) key = FieldKey(key);
}

std::string_view Fields::Flag(size_t field) const {
  if (field < texts_) return named_texts_ ? "--text-field" : "";
  if (field == id()) return named_id_ ? "--id-field" : "";
  return field == second_id() ? "" : "--keep-field";
}

std::vector<std::optional<size_t>> Fields::Locate(std::span<const std::string> columns,
                                                  DocumentLayout format) const {
  std::vector<std::string> names;
  for (const std::string& column : columns) names.push_back(FieldKey(column));
  std::vector<std::optional<size_t>> places(size());
  for (size_t field = 0; field < size(); ++field) {
    const std::string_view key = Key(field, format);
    if (key.empty()) continue;
    const size_t number = format == DocumentLayout::kCsv ? ParseNumber<size_t>(key).value_or(0) : 0;
    if (number >= 1 && number <= names.size()) {
      places[field] = number - 1;
    } else if (const auto named = std::ranges::find(names, key); named != names.end()) {
      places[field] = named - names.begin();
    }
  }
  // There is nothing to choose in a table of one column.
  if (!named_texts_ && names.size() == 1 && !places[id()]) {
    places[0].reset();
    places[1] = 0;
  }
  return places;
}

}  // namespace firth
