#include <algorithm>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <libxml/HTMLparser.h>

#include "lib/base/input.h"
#include "lib/records/markup/markup.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

using Names = absl::flat_hash_set<std::string_view>;

// Words run on across these tags, as in un<b>like</b>.
const Names kInlineTags = {"a",    "abbr", "b",    "bdi",  "big",   "cite", "code",
                           "del",  "dfn",  "em",   "font", "i",     "ins",  "kbd",
                           "mark", "q",    "s",    "samp", "small", "span", "strong",
                           "sub",  "sup",  "time", "tt",   "u",     "var",  "wbr"};
const Names kUnseenTags = {"script", "style",  "noscript", "template", "svg", "iframe", "nav",
                           "select", "button", "textarea", "dialog",   "rt",  "ref"};
// Outside the content, these hold what every page of a site repeats.
const Names kFrameTags = {"header", "footer", "aside"};
const Names kNavigationRoles = {"navigation", "banner", "contentinfo", "search", "menu", "menubar"};
const Names kNavigationClasses = {"nav",         "navbar",     "navigation", "breadcrumb",
                                  "breadcrumbs", "sidebar",    "navbox",     "toc",
                                  "skip-link",   "headerlink", "footer",     "mw-editsection"};
const Names kCommonTags = {"p",
                           "br",
                           "div",
                           "span",
                           "a",
                           "ul",
                           "li",
                           "b",
                           "i",
                           "strong",
                           "em",
                           "h1",
                           "h2",
                           "h3",
                           "td",
                           "img",
                           "font",
                           "ref",
                           "templatestyles"};

std::string_view ViewOf(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool HasNavigationClass(std::string_view classes) {
  for (size_t start = 0; start < classes.size();) {
    const size_t end = std::min(classes.find(' ', start), classes.size());
    if (kNavigationClasses.contains(classes.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

// Appends `text` with each run of white space and control characters as one space.
void AppendCollapsed(std::string_view text, std::string& out) {
  bool after_space = out.empty() || IsAsciiSpace(out.back());
  const size_t start = out.size();
  out.resize(start + text.size());
  char* end = out.data() + start;
  // Without branches, which would be mispredicted at every word.
  for (const char c : text) {
    const bool space = static_cast<unsigned char>(c) <= ' ';
    *end = space ? ' ' : c;
    end += !(space & after_space);
    after_space = space;
  }
  out.resize(end - out.data());
}

// Receives libxml2's events, which are balanced however the page is written.
class HtmlReader {
 public:
  explicit HtmlReader(std::string_view utf8) {
    xmlInitParser();
    const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewParserCtxt(),
                                                                                htmlFreeParserCtxt);
    if (!parser) throw std::bad_alloc();
    xmlSAXHandler& events = *parser->sax = {};
    events.startElement = [](void* context, const xmlChar* name, const xmlChar** attributes) {
      Of(context).Open(ViewOf(name), attributes);
    };
    events.endElement = [](void* context, const xmlChar*) { Of(context).Close(); };
    events.characters = [](void* context, const xmlChar* text, int size) {
      Of(context).Append({reinterpret_cast<const char*>(text), static_cast<size_t>(size)});
    };
    events.ignorableWhitespace = events.characters;
    parser->_private = this;
    htmlCtxtReadMemory(parser.get(), utf8.data(), static_cast<int>(utf8.size()), nullptr, "UTF-8",
                       HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                           HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC);
  }

  std::string text() const { return Finished(Trim(main_).empty() ? all_ : main_); }
  std::string title() const { return Finished(title_); }
  std::string heading() const { return Finished(heading_); }

 private:
  // What holds inside an element.
  struct Scope {
    bool is_inline = false;
    bool unseen = false;
    bool navigation = false;  // By its class, which a wrapper around <main> may have too.
    bool frame = false;
    bool content = false;
    bool main = false;
    bool title = false;
    bool heading = false;
  };

  static HtmlReader& Of(void* context) {
    return *static_cast<HtmlReader*>(static_cast<htmlParserCtxt*>(context)->_private);
  }

  static std::string Finished(std::string_view text) {
    text = Trim(text);
    return IsValidUtf8(text) ? std::string(text) : ReplaceInvalidUtf8(text);
  }

  void Open(std::string_view name, const xmlChar** attributes) {
    Scope scope = scopes_.back();
    scope.is_inline = kInlineTags.contains(name);
    scope.unseen |= kUnseenTags.contains(name);
    bool main = name == "main";
    for (; attributes != nullptr && *attributes != nullptr; attributes += 2) {
      const std::string_view key = ViewOf(attributes[0]);
      const std::string_view value = ViewOf(attributes[1]);
      main |= key == "role" && value == "main";
      scope.unseen |= key == "hidden" || (key == "role" && kNavigationRoles.contains(value));
      scope.navigation |= (key == "class" || key == "id") && name != "html" && name != "body" &&
                          HasNavigationClass(value);
    }
    scope.main |= main;
    scope.navigation &= !main;
    scope.content |= main || name == "article" || name == "section";
    scope.frame |= !scope.content && kFrameTags.contains(name);
    scope.title = name == "title";
    scope.heading |= name == "h1" && heading_.empty();
    // libxml2 does not know that these are empty, and would put what follows inside them.
    if (name == "source" || name == "track" || name == "embed") scope = scopes_.back();
    scopes_.push_back(scope);
    if (!scope.is_inline) BreakLine();
  }

  void Close() {
    if (scopes_.size() == 1) return;
    if (!scopes_.back().is_inline) BreakLine();
    scopes_.pop_back();
  }

  void BreakLine() {
    if (scopes_.back().heading) AppendCollapsed(" ", heading_);
    for (std::string* text : {&all_, &main_}) {
      if (text->empty()) continue;
      if (IsAsciiSpace(text->back())) text->pop_back();
      *text += '\n';
    }
  }

  void Append(std::string_view text) {
    const Scope& scope = scopes_.back();
    if (scope.unseen || scope.navigation) return;
    if (scope.title) return AppendCollapsed(text, title_);
    if (scope.heading) AppendCollapsed(text, heading_);
    if (!scope.frame || scope.heading) AppendCollapsed(text, scope.main ? main_ : all_);
  }

  std::vector<Scope> scopes_ = {{}};
  std::string all_;  // Outside <main>.
  std::string main_;
  std::string title_;
  std::string heading_;
};

// By the HTML standard, a page that names no charset is in windows-1252.
std::string DecodedPage(std::string_view html) {
  const Utf8Census census = TakeUtf8Census(html);
  if (census.invalid <= census.multibyte) return ReplaceInvalidUtf8(html);
  std::string head(html.substr(0, 4096));
  absl::AsciiStrToLower(&head);
  constexpr std::string_view kKey = "charset=";
  std::string charset;
  if (const size_t at = head.find(kKey); at != head.npos) {
    head.erase(0, head.find_first_not_of("\"' ", at + kKey.size()));
    charset = head.substr(0, head.find_first_of("\"' ;/>"));
  }
  if (charset.empty() || charset == "iso-8859-1") charset = "windows-1252";
  return Decoded(html, charset).value_or(ReplaceInvalidUtf8(html));
}

bool HasHtml(std::string_view text) {
  for (size_t at = text.find('<'); at != text.npos; at = text.find('<', at + 1)) {
    const std::string_view tag = text.substr(at + 1, 20);
    const bool closing = tag.starts_with('/');
    const size_t end = tag.find_first_of("> /", 1);
    if (end == tag.npos) continue;
    std::string name(tag.substr(closing, end - closing));
    absl::AsciiStrToLower(&name);
    // "a<b then" is no tag, so one that opens must be unmistakable.
    if (kCommonTags.contains(name) &&
        (closing || name == "br" || name.size() > 2 || tag[end] == '>'))
      return true;
  }
  for (size_t at = text.find('&'); at != text.npos; at = text.find('&', at + 1)) {
    for (const std::string_view entity :
         {"&amp;", "&lt;", "&gt;", "&quot;", "&nbsp;", "&#39;", "&#x27;", "&#8217;"}) {
      if (text.substr(at).starts_with(entity)) return true;
    }
  }
  return false;
}

}  // namespace

Page ReadHtml(std::string_view html) {
  const HtmlReader reader = IsValidUtf8(html) ? HtmlReader(html) : HtmlReader(DecodedPage(html));
  Page page{reader.title(), reader.text()};
  if (!page.title.empty()) return page;
  page.title = reader.heading();
  if (page.text == page.title || page.text.starts_with(page.title + '\n'))
    page.text.erase(0, page.title.size() + 1);
  return page;
}

std::string TextOfHtml(std::string_view html) {
  return (IsValidUtf8(html) ? HtmlReader(html) : HtmlReader(ReplaceInvalidUtf8(html))).text();
}

std::optional<std::string> TextIfHtml(std::string_view field) {
  if (!HasHtml(field)) return std::nullopt;
  std::string text = TextOfHtml(field);
  // Feeds and wikiextractor escape whole tags. Beside real tags, escaped ones are meant to be seen.
  const bool was_escaped = field.find('<') == field.npos && HasHtml(text);
  return was_escaped ? TextOfHtml(text) : text;
}

}  // namespace firth
