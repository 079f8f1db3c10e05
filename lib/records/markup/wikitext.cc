// Only MediaWiki itself parses wikitext in full. This drops what is not prose in one pass, and
// leaves tags and entities to the reader of HTML.
#include <algorithm>
#include <array>
#include <vector>

#include <absl/strings/ascii.h>

#include "lib/records/markup/markup.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr std::array<std::string_view, 12> kUnreadTags = {
    "ref",  "references",      "math",   "gallery", "timeline", "imagemap", "score",
    "chem", "syntaxhighlight", "source", "graph",   "mapframe"};

// Pictures, categories and other languages, whatever the wiki calls them. In a title such as
// "Alien: Covenant" a space follows the colon.
bool IsOutsideProse(std::string_view target) {
  const size_t colon = target.find(':');
  if (colon == target.npos || colon == 0) return false;
  const std::string prefix = Normalize(Trim(target.substr(0, colon)));
  if (prefix == "file" || prefix == "image" || prefix == "category") return true;
  if (prefix == "wikt" || prefix == "w" || prefix == "wiktionary") return false;
  return !prefix.empty() && !absl::ascii_isdigit(prefix.back()) &&
         !target.substr(colon).starts_with(": ");
}

class WikitextStripper {
 public:
  explicit WikitextStripper(std::string_view wikitext) : rest_(wikitext) {}

  std::string Strip() && {
    out_.reserve(rest_.size());
    StartLine();
    while (!rest_.empty()) {
      const auto special =
          std::ranges::find_if(rest_, [](char c) { return kSpecial[static_cast<uint8_t>(c)]; });
      Copy(special - rest_.begin());
      if (!rest_.empty() && !TakeMarkup()) Copy(1);
    }
    return std::move(out_);
  }

 private:
  enum class Kind : uint8_t { kTemplate, kTable, kLink };
  struct Open {
    Kind kind;
    size_t start;  // In `out_`.
  };

  static constexpr std::array<bool, 256> kSpecial = [] {
    std::array<bool, 256> special{};
    for (const char c : std::string_view("{}[]<'=_\n")) special[c] = true;
    return special;
  }();

  void Copy(size_t size) {
    out_.append(rest_.substr(0, size));
    Drop(size);
  }
  void Drop(size_t size) { rest_.remove_prefix(std::min(size, rest_.size())); }
  bool Take(std::string_view mark) {
    const bool there = rest_.starts_with(mark);
    if (there) Drop(mark.size());
    return there;
  }

  // The limit on depth keeps the work linear.
  bool Begin(Kind kind) {
    constexpr size_t kMaxDepth = 32;
    if (open_.size() == kMaxDepth) open_.erase(open_.begin());
    open_.push_back({kind, out_.size()});
    return true;
  }

  // What is never closed stays as text.
  bool End(Kind kind) {
    const auto open =
        std::find_if(open_.rbegin(), open_.rend(), [&](const Open& o) { return o.kind == kind; });
    if (open == open_.rend()) return true;
    const size_t start = open->start;
    open_.erase(open.base() - 1, open_.end());
    const std::string_view inside = std::string_view(out_).substr(start);
    if (kind != Kind::kLink || IsOutsideProse(inside.substr(0, inside.find('|')))) {
      out_.resize(start);
    } else {
      out_.erase(start, inside.find('|') + 1);
    }
    return true;
  }

  void StartLine() {
    Drop(rest_.find_first_not_of("*#:; "));
    if (Take("{|")) Begin(Kind::kTable);
    if (!open_.empty() && open_.back().kind == Kind::kTable && Take("|}")) End(Kind::kTable);
  }

  bool TakeMarkup() {
    if (Take("\n")) {
      out_ += rest_.substr(0, 1).find_first_of("\n*#=") == 0 ? "<br>" : "\n";
      StartLine();
      return true;
    }
    if (Take("{{")) return Begin(Kind::kTemplate);
    if (Take("}}")) return End(Kind::kTemplate);
    if (Take("[[")) return Begin(Kind::kLink);
    if (Take("]]")) return End(Kind::kLink);
    if (rest_.starts_with("''") || rest_.starts_with("==")) {
      Drop(rest_.find_first_not_of(rest_[0]));
      return true;
    }
    if (rest_.starts_with('<')) return TakeTag();
    return rest_.starts_with('[') ? TakeExternalLink() : TakeMagicWord();
  }

  // [https://example.org label]
  bool TakeExternalLink() {
    if (!rest_.starts_with("[http") && !rest_.starts_with("[//")) return false;
    Drop(rest_.find_first_of(" ]\n"));
    const std::string_view label = rest_.substr(0, 300);
    if (const size_t end = label.find_first_of("][{<'\n"); end != label.npos && label[end] == ']') {
      Copy(end);
      Drop(1);
    }
    return true;
  }

  // __NOTOC__
  bool TakeMagicWord() {
    if (!rest_.starts_with("__")) return false;
    const std::string_view word = rest_.substr(2, 30);
    const size_t end = word.find("__");
    if (end == word.npos || !std::ranges::all_of(word.substr(0, end), absl::ascii_isupper))
      return false;
    Drop(end + 4);
    return true;
  }

  bool TakeTag() {
    if (Take("<!--")) {
      Drop(std::min(rest_.find("-->"), rest_.size()) + 3);
      return true;
    }
    const std::string_view start = rest_.substr(1, 1000);
    const size_t end = start.find('>');
    const auto* tag = std::ranges::find(
        kUnreadTags, Normalize(start.substr(0, std::min<size_t>(start.find_first_of("> /"), 20))));
    if (tag == kUnreadTags.end() || end == start.npos) return false;
    const bool empty = start[end - 1] == '/';
    Drop(end + 2);
    bool& never_closed = never_closed_[tag - kUnreadTags.begin()];
    if (empty || never_closed) return true;
    const size_t close = rest_.find("</" + std::string(*tag));
    never_closed = close == rest_.npos;
    if (!never_closed) Drop(std::min(rest_.find('>', close), rest_.size()) + 1);
    return true;
  }

  std::string_view rest_;
  std::string out_;
  std::vector<Open> open_;
  std::array<bool, kUnreadTags.size()> never_closed_{};
};

}  // namespace

std::string TextOfWikitext(std::string_view wikitext) {
  return TextOfHtml(WikitextStripper(wikitext).Strip());
}

}  // namespace firth
