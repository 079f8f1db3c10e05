// The one reader of documents, whatever their format. docs/corpora.md describes the formats.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/file.h"
#include "lib/base/reporter.h"

namespace firth {

enum class DocumentLayout : uint8_t {
  kAuto,  // Each file's name and content decide.
  kLines,
  kFiles,
  kJsonLines,
  kJson,
  kCsv,
  kHtml,
  kMarkdown,
  kMediaWiki,
  kWikiExtractor,
};

// What to read. A field's name is in any letter case; "a.b" is nested, and "2" a table's column.
struct RecordSource {
  std::vector<fs::path> paths;
  DocumentLayout layout = DocumentLayout::kAuto;
  // If empty, a record has two texts: a page's title, and the field "text" or the line.
  std::vector<std::string> text_fields;
  std::string id_field;  // If empty, "id" where there is one.
  std::vector<std::string> kept_fields;
  std::string records_field;         // Where a JSON object holds the array of records.
  std::vector<std::string> include;  // Globs for the files of folders and archives.
  std::vector<std::string> exclude;
  std::string encoding;                     // Empty for UTF-8.
  std::optional<uint64_t> max_bad_records;  // By default five, or one in a hundred.
  bool any_bytes = false;                   // Takes text that is not UTF-8 as it is.
  bool keep_markup = false;  // Leaves HTML in the fields of JSON and tables as it is.
  bool titles = false;       // Without text_fields, takes the field "title" of JSON and tables too.
  // The fields were not named for this input, so it is no error that it never has one of them.
  bool fields_may_be_absent = false;
};

struct Scalar {
  enum class Type : uint8_t { kString, kNumber, kBoolean };

  Type type = Type::kString;
  std::string text;   // A number is as it was written, and a boolean is "true" or "false".
  double number = 0;  // Finite. For a boolean, 1 or 0.
};

// A field that is missing, null, NaN or an empty cell is absent.
struct FieldValue {
  std::vector<Scalar> items;  // At most one, unless it is a list.
  bool is_list = false;

  bool absent() const { return items.empty() && !is_list; }
};

// Its views last only while it is being visited.
struct Record {
  std::vector<std::string_view> texts;  // One for each text field. Plain text is in the last.
  std::vector<FieldValue> kept;         // One for each kept field.
  std::string_view own_id;              // Empty if it has none.
  std::string_view file;
  uint64_t line = 0;       // 0 if it is a whole file.
  uint64_t index = 0;      // From 1 in a JSON array, where records may share a line; otherwise 0.
  bool continues = false;  // The next record is more of the same text. Never from ReadRecords.

  // Its own id, or else FILE:LINE, FILE#INDEX or FILE.
  std::string Id() const;
  // FILE:LINE or FILE, for messages.
  std::string Place() const;
};

using RecordVisitor = absl::FunctionRef<Status(const Record&)>;

// Visits every record in order, on this thread, with all its strings valid UTF-8. Then it reports
// what the input was taken for and what was skipped. Many bad records are an error, and so is a
// field that no record has, which may be known only after the last visit.
Status ReadRecords(const RecordSource& source, Reporter& reporter, RecordVisitor visit);

// The same for about the first `count` records, with the start of any that is long plain text.
Status ReadFirstRecords(const RecordSource& source, uint64_t count, Reporter& reporter,
                        RecordVisitor visit);

}  // namespace firth
