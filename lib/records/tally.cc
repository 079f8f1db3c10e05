#include "lib/records/tally.h"

#include <algorithm>

#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kMostExamples = 5;
constexpr size_t kMostFieldNames = 60;

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string DescriptionOf(const FileLayout& file) {
  switch (file.format) {
    case DocumentLayout::kAuto:
    case DocumentLayout::kLines:
      return "plain text with a document on each line";
    case DocumentLayout::kFiles:
      return "plain text with a document in each file";
    case DocumentLayout::kJsonLines:
      return "JSON Lines";
    case DocumentLayout::kJson:
      return "JSON";
    case DocumentLayout::kHtml:
      return "HTML";
    case DocumentLayout::kMarkdown:
      return "Markdown";
    case DocumentLayout::kMediaWiki:
      return "a MediaWiki dump";
    case DocumentLayout::kWikiExtractor:
      return "wikiextractor's output";
    case DocumentLayout::kCsv:
      break;
  }
  const std::string table =
      file.separator == '\t' || file.separator == ',' || file.columns.size() == 1
          ? (file.separator == '\t' && file.columns.size() > 1 ? "TSV" : "CSV")
          : fmt::format("CSV split at '{}'", file.separator);
  if (file.header_line == 0) return table + " without a header";
  return file.header_line == 1
             ? table
             : fmt::format("{} with its header on line {}", table, file.header_line);
}

}  // namespace

void Occurrences::Add(Order order, std::string example, uint64_t times) {
  count += times;
  if (examples.size() == kMostExamples && order >= examples.rbegin()->first) return;
  examples.emplace(order, std::move(example));
  if (examples.size() > kMostExamples) examples.erase(std::prev(examples.end()));
}

void Occurrences::Merge(const Occurrences& other) {
  for (const auto& [order, example] : other.examples) Add(order, example, 0);
  count += other.count;
}

Tally::Tally(const RecordSource& source) : source_(source), fields_(source) {
  found.resize(fields_.size());
}

void Tally::AddFile(const FileLayout& file) { ++formats_[DescriptionOf(file)]; }

void Tally::AddSkippedFile(const FileLayout& file, const ForeignFormat& format) {
  skipped_[format.name].advice = format.advice;
  skipped_[format.name].files.Add({file.number, 0}, file.name);
}

void Tally::AddFieldName(std::string_view name) {
  if (name.empty() || field_names_.size() == kMostFieldNames) return;
  if (std::ranges::count(field_names_, name) == 0) field_names_.emplace_back(name);
}

Status Tally::AddBadRecord(const FileLayout& file, uint64_t line, std::string_view reason,
                           uint64_t good) {
  bad_.Add({file.number, line}, fmt::format("{}:{}: {}", file.name, line, reason));
  const uint64_t limit = source_.max_bad_records.value_or(std::max<uint64_t>(1000, good / 10));
  return bad_.count > limit ? TooManyBad() : OkStatus();
}

void Tally::Merge(const Tally& other) {
  records += other.records;
  records_with_fields += other.records_with_fields;
  for (size_t field = 0; field < found.size(); ++field)
    found[field] = found[field] || other.found[field];
  if (array_of_objects.empty()) array_of_objects = other.array_of_objects;
  for (const auto member : {&Tally::without_text, &Tally::without_id, &Tally::with_markup,
                            &Tally::stray_bytes, &Tally::bad_}) {
    (this->*member).Merge(other.*member);
  }
  for (const auto& [format, files] : other.formats_) formats_[format] += files;
  for (const auto& [name, skipped] : other.skipped_) {
    skipped_[name].advice = skipped.advice;
    skipped_[name].files.Merge(skipped.files);
  }
  for (const std::string& name : other.field_names_) AddFieldName(name);
}

Status Tally::NoSuchField(size_t field) const {
  const std::string name = Quoted(fields_.Key(field, DocumentLayout::kHtml));
  const std::string_view flag = fields_.Flag(field);
  if (field_names_.empty() && !flag.empty()) {
    return Invalid(
        "{} {} does not apply, because the input has no fields{}; --documents names "
        "its format",
        flag, name, formats_.empty() ? "" : ": it is " + Formats());
  }
  std::vector<std::string> names;
  names.reserve(field_names_.size());
  for (const std::string& known : field_names_) names.push_back(Quoted(known));
  std::string message = flag.empty() ? fmt::format(
                                           "no record has a field called {}: name the field with "
                                           "--text-field, or pass --documents lines for plain text",
                                           name)
                                     : fmt::format("{} {} names no field", flag, name);
  message += fmt::format("; the fields are {}", fmt::join(names, ", "));
  if (!array_of_objects.empty() && records_with_fields <= 100) {
    message += fmt::format("; if the records are in {0}, pass --records-field {0}",
                           Quoted(array_of_objects));
  }
  return Invalid("{}", message);
}

Status Tally::TooManyBad() const {
  std::string message = fmt::format("{}, too many to skip (--max-bad-records sets the limit):",
                                    Counted(bad_.count, "bad record"));
  for (const auto& [order, example] : bad_.examples) message += "\n  " + example;
  return Invalid("{}", message);
}

Status Tally::CheckTextAndId() const {
  if (std::count(found.begin(), found.begin() + fields_.texts(), true) == 0)
    return NoSuchField(fields_.Flag(0).empty() ? fields_.texts() - 1 : 0);
  const bool lacks_id = !fields_.Flag(fields_.id()).empty() && !found[fields_.id()];
  return lacks_id && !source_.fields_may_be_absent ? NoSuchField(fields_.id()) : OkStatus();
}

std::string Tally::Formats() const {
  std::vector<std::string> parts;
  for (const auto& [format, files] : formats_) {
    const bool alone = formats_.size() == 1 && files == 1;
    parts.push_back(alone ? format : fmt::format("{} ({})", format, Counted(files, "file")));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string Tally::Summary() const {
  std::string summary =
      fmt::format("took the input for {}: {}", Formats(), Counted(records, "record"));
  const auto list = [&](std::string_view what, size_t begin, size_t end) {
    std::vector<std::string> names;
    for (size_t field = begin; field < end; ++field) {
      if (found[field]) names.push_back(Quoted(fields_.Key(field, DocumentLayout::kHtml)));
    }
    if (!field_names_.empty() && !names.empty())
      summary += fmt::format("; {} from {}", what, fmt::join(names, ", "));
  };
  list("text", 0, fields_.texts());
  list("ids", fields_.id(), fields_.first_kept());
  return summary;
}

Status Tally::Conclude(Reporter& reporter, bool whole) const {
  const uint64_t most_bad = std::min(records, std::max<uint64_t>(5, records / 100));
  if (bad_.count > source_.max_bad_records.value_or(most_bad)) return TooManyBad();
  if (records_with_fields > 0) FIRTH_RETURN_IF_ERROR(CheckTextAndId());
  if (whole && records == 0 && !skipped_.empty()) {
    if (!field_names_.empty()) return CheckTextAndId();
    const auto& [name, most] = *std::ranges::max_element(
        skipped_, {}, [](const auto& entry) { return entry.second.files.count; });
    return ForeignFormat{name, most.advice}.Refusal(most.files.first());
  }
  for (size_t field = 0; field < fields_.size() && records > 0; ++field) {
    const bool may_come = source_.fields_may_be_absent || (!whole && records_with_fields > 0);
    if (!found[field] && !fields_.Flag(field).empty() && !may_come) return NoSuchField(field);
  }

  if (!formats_.empty()) reporter.Note(Summary());
  for (const auto& [name, skipped] : skipped_) {
    reporter.Note(fmt::format("skipped {}, such as {}, which is {}",
                              Counted(skipped.files.count, "file"), skipped.files.first(), name));
  }
  if (bad_.count > 0) reporter.Note(fmt::format("skipped {}:", Counted(bad_.count, "bad record")));
  for (const auto& [order, example] : bad_.examples) reporter.Note("  " + example);
  const auto mention = [&](const Occurrences& some, std::string_view noun, std::string_view what) {
    if (some.count > 0)
      reporter.Note(
          fmt::format("{} {}, first at {}", Counted(some.count, noun), what, some.first()));
  };
  mention(without_text, "record", "had no text field");
  if (found[fields_.id()]) mention(without_id, "record", "had no id");
  mention(with_markup, "field", "held HTML, of which the text was read (see --keep-markup)");
  mention(stray_bytes, "stray byte", "could not be read as UTF-8");
  return OkStatus();
}

}  // namespace firth
