#include "lib/records/record_parser.h"

#include "lib/records/markup/markup.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// So many records show what fields there are.
constexpr uint64_t kListedRecords = 100;
// After so many without a text field or the id, the name is wrong, and reading on only costs time.
constexpr uint64_t kPatientRecords = 10'000;

std::vector<std::string> JsonKeys(const Fields& fields) {
  std::vector<std::string> keys;
  keys.reserve(fields.size());
  for (size_t field = 0; field < fields.size(); ++field)
    keys.emplace_back(fields.Key(field, DocumentLayout::kJson));
  return keys;
}

}  // namespace

RecordParser::RecordParser(const RecordSource& source)
    : tally(source),
      source_(source),
      fields_(source),
      json_(JsonKeys(fields_), fields_.texts() - 1),
      texts_(fields_.texts()) {
  record_.texts.resize(fields_.texts());
  record_.kept.resize(source.kept_fields.size());
}

StatusOr<bool> RecordParser::FillFromJson(std::string_view json) {
  if (listed_++ < kListedRecords) {
    json_.ListNames(json, [&](const std::string& path, bool array_of_objects) {
      if (!array_of_objects) return tally.AddFieldName(path);
      if (tally.array_of_objects.empty()) tally.array_of_objects = path;
    });
  }
  FIRTH_RETURN_IF_ERROR(json_.Parse(json));
  bool has_text = false;
  for (size_t field = 0; field < fields_.size(); ++field) {
    const JsonFields::Value& value = json_[field];
    // A string or a list of tokens has a text, but no field that a flag could name.
    if (value.present &&
        (json_.was_object() || fields_.Flag(field).empty() || source_.fields_may_be_absent))
      tally.found[field] = true;
    if (field < fields_.texts()) {
      has_text |= value.present;
      texts_[field].clear();
      if (value.items.size() > 1) {
        for (const JsonFields::Item& item : value.items) texts_[field].append(item.text) += ' ';
      }
      record_.texts[field] = value.items.size() == 1 ? value.items[0].text : Trim(texts_[field]);
    } else if (field < fields_.first_kept()) {
      if (record_.own_id.empty() && value.items.size() == 1)
        record_.own_id = Trim(value.items[0].text);
    } else {
      FieldValue& kept = record_.kept[field - fields_.first_kept()];
      kept.is_list = value.is_list;
      for (const JsonFields::Item& item : value.items)
        kept.items.push_back({item.type, std::string(item.text), item.number});
    }
  }
  return has_text;
}

bool RecordParser::FillFromCells(const Chunk& chunk, size_t row) {
  const DocumentLayout format = chunk.file->format;
  page_cells_.clear();
  if (format == DocumentLayout::kHtml || format == DocumentLayout::kMarkdown) {
    Page page = (format == DocumentLayout::kHtml ? ReadHtml : ReadMarkdown)(chunk.Cell(row, 0));
    page_cells_ = {std::move(page.title), std::move(page.text)};
  } else if (format == DocumentLayout::kMediaWiki) {
    page_cells_ = {std::string(chunk.Cell(row, 0)), std::string(chunk.Cell(row, 1)),
                   TextOfWikitext(chunk.Cell(row, 2))};
  }
  for (size_t field = 0; field < fields_.size(); ++field) {
    const std::optional<size_t> column = columns_[field];
    if (!column) continue;
    tally.found[field] = true;
    const std::string_view cell =
        page_cells_.empty() ? chunk.Cell(row, *column) : page_cells_[*column];
    if (field < fields_.texts()) {
      record_.texts[field] = cell;
    } else if (field < fields_.first_kept()) {
      if (record_.own_id.empty()) record_.own_id = cell;
    } else if (!cell.empty()) {
      record_.kept[field - fields_.first_kept()].items = {{.text = std::string(cell)}};
    }
  }
  return true;
}

void RecordParser::RemoveMarkup(const FileLayout& file) {
  const bool extracted = file.format == DocumentLayout::kWikiExtractor;
  const bool may_hold_html = extracted || !(IsPage(file.format) || IsPlainText(file.format));
  for (size_t field = 0; field < fields_.texts(); ++field) {
    if (std::optional<std::string> plain = TextIfColored(record_.texts[field]))
      record_.texts[field] = texts_[field] = *std::move(plain);
    std::optional<std::string> text =
        may_hold_html ? TextIfHtml(record_.texts[field]) : std::nullopt;
    if (!text) continue;
    record_.texts[field] = texts_[field] = *std::move(text);
    if (!extracted) tally.with_markup.Add({file.number, record_.line}, record_.Place());
  }
}

bool RecordParser::Count(const FileLayout& file, bool has_text) {
  ++tally.records_with_fields;
  const Occurrences::Order order = {file.number, record_.line};
  if (!has_text) tally.without_text.Add(order, record_.Place());
  if (has_text && record_.own_id.empty()) {
    // Most files without ids have none at all, and the place would be formatted for nothing.
    if (tally.without_id.count > 0)
      ++tally.without_id.count;
    else
      tally.without_id.Add(order, record_.Place());
  }
  return has_text || !record_.own_id.empty();
}

Status RecordParser::Parse(const Chunk& chunk, RecordVisitor visit) {
  const FileLayout& file = *chunk.file;
  const bool json =
      file.format == DocumentLayout::kJson || file.format == DocumentLayout::kJsonLines;
  const bool whole_file = file.format == DocumentLayout::kFiles ||
                          file.format == DocumentLayout::kHtml ||
                          file.format == DocumentLayout::kMarkdown;
  if (!file.columns.empty()) columns_ = fields_.Locate(file.columns, file.format);
  record_.file = file.name;
  for (size_t row = 0; row < chunk.records.size(); ++row) {
    record_.line = whole_file ? 0 : chunk.records[row].line;
    record_.index = chunk.records[row].index;
    record_.continues = chunk.continues && row + 1 == chunk.records.size();
    record_.own_id = {};
    std::ranges::fill(record_.texts, std::string_view());
    std::ranges::fill(record_.kept, FieldValue());
    if (IsPlainText(file.format)) {
      record_.texts.back() = chunk.Cell(row, 0);
    } else {
      const StatusOr<bool> has_text =
          json ? FillFromJson(chunk.Cell(row, 0)) : FillFromCells(chunk, row);
      if (!has_text.ok()) {
        FIRTH_RETURN_IF_ERROR(
            tally.AddBadRecord(file, record_.line, MessageOf(has_text.status()), tally.records));
        continue;
      }
      const bool wanted = Count(file, *has_text);
      if (tally.records_with_fields == kPatientRecords)
        FIRTH_RETURN_IF_ERROR(tally.CheckTextAndId());
      if (!wanted) continue;
    }
    if (!source_.keep_markup && !source_.any_bytes) RemoveMarkup(file);
    tally.records += !record_.continues;
    FIRTH_RETURN_IF_ERROR(visit(record_));
  }
  return OkStatus();
}

}  // namespace firth
