// What was read and what was not: the report before training, and the errors that only the whole
// input shows.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lib/records/chunk.h"
#include "lib/records/fields.h"
#include "lib/records/foreign_formats.h"

namespace firth {

// A count with its first few examples, which do not depend on the order of adding and merging.
struct Occurrences {
  using Order = std::pair<uint64_t, uint64_t>;  // The file's number and the line.

  void Add(Order order, std::string example, uint64_t times = 1);
  void Merge(const Occurrences& other);
  const std::string& first() const { return examples.begin()->second; }

  uint64_t count = 0;
  std::set<std::pair<Order, std::string>> examples;
};

// Each thread keeps its own, and they are merged at the end.
class Tally {
 public:
  explicit Tally(const RecordSource& source);

  void AddFile(const FileLayout& file);
  void AddSkippedFile(const FileLayout& file, const ForeignFormat& format);
  void AddFieldName(std::string_view name);
  // An error once so many are bad, beside `good` ones, that reading on is pointless.
  Status AddBadRecord(const FileLayout& file, uint64_t line, std::string_view reason,
                      uint64_t good);
  void Merge(const Tally& other);

  // An error if no record so far has had any of the text fields, or the id field that was named.
  Status CheckTextAndId() const;
  // Reports, or gives the error that ends the run. Unless the input was `whole`, a field that has
  // not come yet may still come.
  Status Conclude(Reporter& reporter, bool whole = true) const;

  uint64_t records = 0;
  uint64_t records_with_fields = 0;  // All but plain text.
  std::vector<bool> found;           // For each of the Fields.
  std::string array_of_objects;      // A JSON field that may be meant for --records-field.
  Occurrences without_text;
  Occurrences without_id;
  Occurrences with_markup;
  Occurrences stray_bytes;

 private:
  struct Skipped {
    std::string_view advice;
    Occurrences files;
  };

  Status NoSuchField(size_t field) const;
  Status TooManyBad() const;
  std::string Formats() const;
  std::string Summary() const;

  const RecordSource& source_;
  Fields fields_;
  std::map<std::string, uint64_t> formats_;
  std::map<std::string_view, Skipped> skipped_;
  std::vector<std::string> field_names_;
  Occurrences bad_;
};

}  // namespace firth
