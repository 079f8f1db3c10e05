#include <cstdlib>
#include <memory>

#include <cmark.h>

#include "lib/base/input.h"
#include "lib/records/markup/markup.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// Removes the YAML or TOML that site generators put first, and gives the title in it.
std::string TakeFrontMatter(std::string_view& markdown) {
  if (!markdown.starts_with("---") && !markdown.starts_with("+++")) return "";
  Input input = InputOf("", markdown);
  const auto next = [&] { return input.ReadLine(markdown.size()).value_or(std::nullopt); };
  const std::string fence(Trim(next().value_or("")));
  std::string title;
  while (const std::optional<std::string_view> line = next()) {
    // A rule at the top of a page is followed by a blank line or prose, and not by a key.
    if (input.line() == 2 && line->find_first_of(":=#") == line->npos) break;
    if (Trim(*line) == fence) {
      markdown.remove_prefix(input.offset());
      return title;
    }
    if (!line->starts_with("title:") && !line->starts_with("title =")) continue;
    title = Trim(line->substr(line->find_first_of(":=") + 1));
    if (title.size() > 1 && title[0] == title.back() && (title[0] == '"' || title[0] == '\''))
      title = title.substr(1, title.size() - 2);
  }
  return "";
}

}  // namespace

Page ReadMarkdown(std::string_view markdown) {
  const std::string title = ReplaceInvalidUtf8(TakeFrontMatter(markdown));
  // "Unsafe" passes the page's own HTML on, which is read here and never shown.
  const std::unique_ptr<char, decltype(&std::free)> html(
      cmark_markdown_to_html(markdown.data(), markdown.size(),
                             CMARK_OPT_UNSAFE | CMARK_OPT_VALIDATE_UTF8),
      std::free);
  return title.empty() ? ReadHtml(html.get()) : Page{title, TextOfHtml(html.get())};
}

}  // namespace firth
