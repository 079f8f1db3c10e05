// The text that a reader sees in marked-up documents.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace firth {

struct Page {
  std::string title;
  std::string text;  // A line for each paragraph, heading or cell.
};

// Without scripts, styles and navigation, and only <main> if there is one. A page without a
// <title> gives its first <h1> for one. Bytes that are not UTF-8 are in the page's own charset.
Page ReadHtml(std::string_view html);

// The title is the front matter's, or the first heading of level one.
Page ReadMarkdown(std::string_view markdown);

// The text of a piece of HTML, headings and all.
std::string TextOfHtml(std::string_view html);

// The text of a field that has HTML's common tags or entities, or nothing if it has none.
std::optional<std::string> TextIfHtml(std::string_view field);

// Text from a terminal or a log without its colour codes, or nothing if it has no escapes.
std::optional<std::string> TextIfColored(std::string_view text);

// Without templates, tables, references, pictures and categories.
std::string TextOfWikitext(std::string_view wikitext);

}  // namespace firth
