#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/records/records.h"

namespace firth {

// The form in which the names of fields are compared.
std::string FieldKey(std::string_view name);

// Whether a record of this format has a title and a text by nature.
constexpr bool IsPage(DocumentLayout format) {
  return format == DocumentLayout::kHtml || format == DocumentLayout::kMarkdown ||
         format == DocumentLayout::kMediaWiki || format == DocumentLayout::kWikiExtractor;
}

constexpr bool IsPlainText(DocumentLayout format) {
  return format == DocumentLayout::kLines || format == DocumentLayout::kFiles;
}

// The fields that a source asks for, numbered: its texts, two names for the id, and the kept ones.
class Fields {
 public:
  explicit Fields(const RecordSource& source);

  size_t size() const { return keys_.size(); }
  size_t texts() const { return texts_; }
  size_t id() const { return texts_; }
  size_t second_id() const { return texts_ + 1; }
  size_t first_kept() const { return texts_ + 2; }

  // Empty for a field that is not looked for in this format.
  std::string_view Key(size_t field, DocumentLayout format) const {
    return field == 0 && title_of_pages_only_ && !IsPage(format) ? std::string_view()
                                                                 : keys_[field];
  }
  // The flag that named it, or empty if none did.
  std::string_view Flag(size_t field) const;

  // Where each field is among `columns`, by its name or, in a table, its number from 1.
  std::vector<std::optional<size_t>> Locate(std::span<const std::string> columns,
                                            DocumentLayout format) const;

 private:
  std::vector<std::string> keys_;
  size_t texts_;
  bool named_texts_;
  bool named_id_;
  bool title_of_pages_only_;
};

}  // namespace firth
