#include "lib/records/identify.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "lib/records/chunk_writer.h"
#include "lib/records/table_header.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr ForeignFormat kBinary = {"binary data", "give text, CSV, JSON, HTML or Markdown"};
constexpr ForeignFormat kWebAsset = {"a script, a style sheet or a drawing",
                                     "choose it with --include to read it as text"};
constexpr ForeignFormat kXml = {
    "XML", "convert it to JSON Lines or CSV, or pass --documents html to read all of its text"};
constexpr ForeignFormat kWarc = {"a web archive (WARC)",
                                 "extract its pages, as with warcio, into files or JSON Lines"};

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, text) > 0;
}

std::string_view AfterFirstLine(std::string_view text) {
  return Trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
}

// An object, or an array of strings, objects or arrays: prose starts with "[1]" or "{sic}".
bool StartsLikeJson(std::string_view text) {
  const bool array = text.starts_with('[');
  for (int depth = 0; depth < 2 && text.starts_with('['); ++depth) text = Trim(text.substr(1));
  if (text.starts_with('{')) return Trim(text.substr(1)).starts_with('"') || text.starts_with("{}");
  return array && text.starts_with('"');
}

// As against one array, or indented objects that follow one another as jq writes them.
bool HasValueOnEachLine(std::string_view json, bool named_lines) {
  const std::string_view first = Trim(json.substr(0, json.find_first_of("\r\n")));
  const std::string_view rest = AfterFirstLine(json);
  if (json.starts_with('[')) {
    return first.ends_with(']') && !Trim(first.substr(1)).starts_with('{') &&
           (rest.starts_with('[') || named_lines);
  }
  if (first.ends_with('}')) return !rest.empty() || named_lines;
  // The first record may be the one that is cut short.
  return rest.starts_with('{') && !first.ends_with('[') && !first.ends_with(',');
}

std::optional<DocumentLayout> MarkupFormat(std::string_view start, const std::string& extension) {
  if (IsAnyOf(extension, {"html", "htm", "xhtml"})) return DocumentLayout::kHtml;
  if (IsAnyOf(extension, {"md", "markdown", "mdx"})) return DocumentLayout::kMarkdown;
  if (!start.starts_with('<')) return std::nullopt;
  if (start.starts_with("<doc id=")) return DocumentLayout::kWikiExtractor;
  std::string lower(start.substr(0, 1000));
  absl::AsciiStrToLower(&lower);
  if (lower.find("<mediawiki") != lower.npos) return DocumentLayout::kMediaWiki;
  const auto holds = [&](const char* tag) { return lower.find(tag) != lower.npos; };
  const auto starts = [&](const char* tag) { return lower.starts_with(tag); };
  const bool page =
      holds("<!doctype html") || holds("<html") ||
      std::ranges::any_of(std::array{"<head>", "<body", "<title>", "<h1", "<div", "<p>"}, starts);
  return page ? std::optional(DocumentLayout::kHtml) : std::nullopt;
}

bool StartsLikeXml(std::string_view start) {
  return start.starts_with("<?xml") || start.starts_with("<DOC>") || start.starts_with("<svg");
}

}  // namespace

StatusOr<std::optional<DocumentLayout>> IdentifyJson(Input& input) {
  FIRTH_ASSIGN_OR_RETURN(std::string_view text, input.Peek(kChunkBytes));
  text = Trim(text);
  const std::string extension = ExtensionOf(input.name());
  const bool named_lines = IsAnyOf(extension, {"jsonl", "ndjson"});
  const bool named = named_lines || extension == "json";
  // A remark above the first object must not turn the file into prose.
  std::string_view start = text;
  for (int remarks = 0; remarks < 2 && !StartsLikeJson(start); ++remarks)
    start = AfterFirstLine(start);
  const bool objects = StartsLikeJson(start) && start[start.find_first_not_of("[ \t\r\n")] == '{';
  if (objects && !(named && text.starts_with('['))) text = start;
  if (!StartsLikeJson(text) && !(named && text.find_first_of("[{") == 0))
    return named_lines || (named && text.starts_with('"'))
               ? std::optional(DocumentLayout::kJsonLines)
               : std::nullopt;
  return HasValueOnEachLine(text, named_lines) ? DocumentLayout::kJsonLines : DocumentLayout::kJson;
}

StatusOr<std::optional<ForeignFormat>> Identify(Input& input, const RecordSource& source,
                                                bool contained, FileLayout& file) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view peeked, input.Peek(4096));
  const std::string start(Trim(peeked));
  const std::string extension = ExtensionOf(input.name());
  if (contained && !source.any_bytes) {
    if (start.find('\0') != start.npos && !ResemblesUtf16(start)) return kBinary;
    if (source.include.empty() && IsAnyOf(extension, {"css", "js", "mjs", "map", "svg"}))
      return kWebAsset;
  }
  file.format = source.layout;
  if (file.format == DocumentLayout::kAuto || file.format == DocumentLayout::kFiles) {
    const std::optional<DocumentLayout> markup = MarkupFormat(start, extension);
    if (!markup && (extension == "xml" || StartsLikeXml(start))) return kXml;
    if (start.starts_with("WARC/1.")) return kWarc;
    file.format = markup.value_or(file.format);
  }
  const bool named_table = IsAnyOf(extension, {"csv", "tsv", "tab", "psv"});
  if (file.format == DocumentLayout::kAuto && !named_table) {
    FIRTH_ASSIGN_OR_RETURN(const auto json, IdentifyJson(input));
    if (json) file.format = source.records_field.empty() ? *json : DocumentLayout::kJson;
  }
  if (file.format == DocumentLayout::kAuto || file.format == DocumentLayout::kCsv) {
    const bool certain = named_table || file.format == DocumentLayout::kCsv;
    FIRTH_ASSIGN_OR_RETURN(const bool table, FindTableHeader(input, source, certain, file));
    file.format = table ? DocumentLayout::kCsv : DocumentLayout::kLines;
  }
  if (file.format == DocumentLayout::kMediaWiki) file.columns = {"id", "title", "text"};
  if (file.format == DocumentLayout::kWikiExtractor) file.columns = {"id", "title", "text", "url"};
  if (file.format == DocumentLayout::kHtml || file.format == DocumentLayout::kMarkdown)
    file.columns = {"title", "text"};
  return std::nullopt;
}

}  // namespace firth
