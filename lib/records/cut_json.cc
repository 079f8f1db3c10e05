// simdjson parses only what is wholly in memory, so this finds the ends of an array's items for it,
// by their brackets and quotes alone.
#include <algorithm>

#include "lib/records/cutters.h"
#include "lib/records/fields.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

// The place of the quote that closes the string which opens at `at`, or npos.
size_t ClosingQuote(std::string_view text, size_t at) {
  while ((at = text.find('"', at + 1)) != text.npos) {
    size_t backslashes = 0;
    while (text[at - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) break;
  }
  return at;
}

// The length of the value that `text` starts with, or npos if it may go on.
size_t ValueLength(std::string_view text) {
  if (text.substr(0, 1).find_first_of("\"[{") != 0) return text.find_first_of(",]} \t\r\n", 1);
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') at = ClosingQuote(text, at);
    if (at == text.npos) break;
    depth += text[at] == '[' || text[at] == '{';
    depth -= text[at] == ']' || text[at] == '}';
    if (depth == 0) return at + 1;
  }
  return text.npos;
}

class JsonCutter {
 public:
  JsonCutter(Input& input, ChunkWriter& chunks) : input_(input), chunks_(chunks) {}

  Status CutAll(const std::string& path) {
    for (;;) {
      FIRTH_ASSIGN_OR_RETURN(const char next, NextToken());
      if (next == kEnd) break;
      FIRTH_RETURN_IF_ERROR(next == '[' || next == '{' || next == '"' ? Cut(next, path)
                                                                      : SkipRemark());
    }
    if (path.empty() || found_path_) return OkStatus();
    return Invalid("{}: --records-field {} names no field; the fields are {}", input_.name(),
                   Quoted(path), fmt::join(keys_, ", "));
  }

 private:
  static constexpr char kEnd = ' ';

  // The next byte that is not white space, a comma or a colon. It is not consumed.
  StatusOr<char> NextToken() {
    for (;; input_.Skip(1)) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view next, input_.Peek(1));
      if (next.empty()) return kEnd;
      if (!IsAsciiSpace(next[0]) && next[0] != ',' && next[0] != ':') return next[0];
      line_ += next[0] == '\n';
    }
  }

  // The same inside an array or an object.
  StatusOr<char> NextInnerToken() {
    FIRTH_ASSIGN_OR_RETURN(const char next, NextToken());
    return next == kEnd ? StatusOr<char>(CutShort()) : next;
  }

  Status CutShort() const {
    return Invalid(
        "{}:{}: the JSON is cut short, or a quote or a bracket from here on is not closed",
        input_.name(), line_);
  }

  StatusOr<std::string_view> TakeValue() {
    for (size_t wanted = size_t{1} << 14; wanted <= kMaxRecordBytes; wanted *= 2) {
      FIRTH_ASSIGN_OR_RETURN(std::string_view text, input_.Peek(wanted));
      const size_t length = ValueLength(text);
      if (length == text.npos && text.size() < wanted) return CutShort();
      if (length == text.npos) continue;
      text = text.substr(0, length);
      input_.Skip(length);
      for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++line_;
      return text;
    }
    return Invalid("{}; if it holds the records, name their array with --records-field",
                   MessageOf(RecordTooLong(input_.name(), line_)));
  }

  Status SkipRemark() {
    FIRTH_ASSIGN_OR_RETURN(std::string_view line, input_.PeekLine(0, kMaxRecordBytes));
    line = WithoutLineEnding(line);
    input_.Skip(line.size());
    return chunks_.SkipBadRecord(line_, "expected JSON, found " + Quoted(line));
  }

  Status CutRecord(uint64_t index) {
    const uint64_t line = line_;
    FIRTH_ASSIGN_OR_RETURN(const std::string_view value, TakeValue());
    return chunks_.Add({line, index}, value);
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each part of the path.
  Status Cut(char first, std::string_view path) {
    if (path.empty() && first != '[') return CutRecord(0);
    if (!path.empty() && first != '{') return TakeValue().status();
    input_.Skip(1);
    for (;;) {
      FIRTH_ASSIGN_OR_RETURN(const char next, NextInnerToken());
      if (next == (path.empty() ? ']' : '}')) break;
      FIRTH_RETURN_IF_ERROR(path.empty() ? CutRecord(++items_) : CutField(path));
    }
    input_.Skip(1);
    return OkStatus();
  }

  Status CutField(std::string_view path) {  // NOLINT(misc-no-recursion)
    FIRTH_ASSIGN_OR_RETURN(const std::string_view quoted, TakeValue());
    const std::string key = FieldKey(quoted.substr(1, quoted.size() - 2));
    if (keys_.size() < 50) keys_.push_back(Quoted(key));
    FIRTH_ASSIGN_OR_RETURN(const char next, NextInnerToken());
    found_path_ |= path == key;
    if (path == key) return Cut(next, "");
    return path.starts_with(key + '.') ? Cut(next, path.substr(key.size() + 1))
                                       : TakeValue().status();
  }

  Input& input_;
  ChunkWriter& chunks_;
  uint64_t line_ = 1;
  uint64_t items_ = 0;
  bool found_path_ = false;
  std::vector<std::string> keys_;
};

}  // namespace

Status CutJsonValues(Input& input, const std::string& path, ChunkWriter& chunks) {
  return JsonCutter(input, chunks).CutAll(FieldKey(path));
}

}  // namespace firth
