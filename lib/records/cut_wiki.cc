#include <array>
#include <memory>

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include "lib/records/cutters.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// Receives libxml2's events. It declares no entities, so none is expanded or fetched.
class DumpReader {
 public:
  explicit DumpReader(ChunkWriter& chunks) : chunks_(chunks) {
    xmlSAXHandler events{};
    events.initialized = XML_SAX2_MAGIC;
    events.startElementNs = [](void* self, const xmlChar* name, auto...) {
      Of(self).Open(Chars(name));
    };
    events.endElementNs = [](void* self, const xmlChar* name, auto...) {
      Of(self).Close(Chars(name));
    };
    events.characters = [](void* self, const xmlChar* text, int size) {
      Of(self).Append({Chars(text), static_cast<size_t>(size)});
    };
    events.ignorableWhitespace = events.cdataBlock = events.characters;
    events.serror = [](void* self, auto error) {
      if (error->level != XML_ERR_FATAL) return;
      Of(self).status_.Update(Invalid("{}:{}: the XML is damaged or cut short: {}",
                                      Of(self).chunks_.file().name, error->line,
                                      Trim(error->message)));
    };
    xmlInitParser();
    parser_.reset(xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr));
    if (!parser_) throw std::bad_alloc();
    xmlCtxtUseOptions(parser_.get(), XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
  }

  // Nothing is the end.
  Status Feed(std::string_view bytes) {
    xmlParseChunk(parser_.get(), bytes.data(), static_cast<int>(bytes.size()), bytes.empty());
    return status_;
  }

 private:
  static DumpReader& Of(void* self) { return *static_cast<DumpReader*>(self); }
  static const char* Chars(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

  void Open(std::string_view name) {
    constexpr int kInPage = 3;
    ++depth_;
    if (name == "page") page_ = {static_cast<uint64_t>(xmlSAX2GetLineNumber(parser_.get()))};
    page_.redirects |= name == "redirect";
    target_ = name == "text"      ? &page_.text
              : depth_ != kInPage ? nullptr
              : name == "id"      ? &page_.id
              : name == "title"   ? &page_.title
              : name == "ns"      ? &page_.name_space
                                  : nullptr;
    if (target_ != nullptr) target_->clear();  // Of several revisions, the last stays.
  }

  void Append(std::string_view text) {
    if (target_ != nullptr && target_->append(text).size() > kMaxRecordBytes)
      status_.Update(RecordTooLong(chunks_.file().name, page_.line));
  }

  void Close(std::string_view name) {
    --depth_;
    target_ = nullptr;
    if (name != "page" || !status_.ok() || page_.name_space != "0" || page_.redirects ||
        Normalize(page_.text.substr(0, 9)) == "#redirect")
      return;
    status_ = chunks_.Add({page_.line},
                          std::array<std::string_view, 3>{page_.id, page_.title, page_.text});
  }

  struct Page {
    uint64_t line;
    std::string id;
    std::string title;
    std::string text;
    std::string name_space = "0";
    bool redirects = false;
  };

  ChunkWriter& chunks_;
  std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser_{nullptr, xmlFreeParserCtxt};
  Status status_;
  Page page_{};
  int depth_ = 0;
  std::string* target_ = nullptr;
};

// wikiextractor does not escape a title's quotes, so its tags are no XML.
std::string AttributeOf(std::string_view tag, const std::string& name) {
  const size_t at = tag.find(' ' + name + "=\"");
  if (at == tag.npos) return "";
  tag.remove_prefix(at + name.size() + 3);
  return std::string(tag.substr(0, name == "title" ? tag.rfind('"') : tag.find('"')));
}

}  // namespace

Status CutMediaWikiPages(Input& input, ChunkWriter& chunks) {
  DumpReader reader(chunks);
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, input.Peek(size_t{1} << 16));
    FIRTH_RETURN_IF_ERROR(reader.Feed(bytes));
    if (bytes.empty()) return OkStatus();
    input.Skip(bytes.size());
  }
}

Status CutExtractedArticles(Input& input, ChunkWriter& chunks) {
  std::string tag;
  std::string text;
  uint64_t first_line = 0;
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(kMaxRecordBytes));
    if (!line || line->starts_with("<doc id=")) {
      if (!tag.empty())
        FIRTH_RETURN_IF_ERROR(chunks.SkipBadRecord(first_line, "</doc> is missing"));
      if (!line) return OkStatus();
      tag = *line;
      text.clear();
      first_line = input.line();
    } else if (tag.empty()) {
      if (!Trim(*line).empty())
        FIRTH_RETURN_IF_ERROR(chunks.SkipBadRecord(input.line(), "expected <doc id=...>"));
    } else if (Trim(*line) != "</doc>") {
      if (text.append(Trim(*line)).append("\n").size() > kMaxRecordBytes)
        return RecordTooLong(input.name(), first_line);
    } else {
      const std::string title = AttributeOf(tag, "title");
      const std::string_view body =
          std::string_view(text).substr(text.starts_with(title + '\n') ? title.size() : 0);
      // An article with no text is what is left of a redirect.
      if (!Trim(body).empty()) {
        FIRTH_RETURN_IF_ERROR(chunks.Add(
            {first_line}, std::array<std::string_view, 4>{AttributeOf(tag, "id"), title, Trim(body),
                                                          AttributeOf(tag, "url")}));
      }
      tag.clear();
    }
  }
}

}  // namespace firth
